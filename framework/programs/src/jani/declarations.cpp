#include "declarations.hpp"

#include "qloom/io/line_reader.hpp"
#include "qloom/programs/constants.hpp"
#include "qloom/sdk/text.hpp"
#include "transient_values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace qloom::programs::jani {
namespace {

using enum expressions::Operator;

/// A JANI name may have any sign, and one that goals and the names of states use may not.
std::string plain(std::string name) {
  const auto is_sign = [](unsigned char letter) {
    return letter < 0x80 && std::isalnum(letter) == 0;
  };
  std::ranges::replace_if(name, is_sign, '_');
  name = std::string(io::trimmed(name));
  return name.empty() ? "_" : name;
}

/// The plain form of a name, lengthened until it is new.
std::string unique(const std::string& name, std::set<std::string>& taken) {
  std::string made = plain(name);
  while (!taken.insert(made).second) {
    made += '_';
  }
  return made;
}

/// "_1_2" for the cell in row 1 and column 2.
std::string index_suffix(const Term::Shape& shape, std::size_t place) {
  std::string suffix;
  for (std::size_t dimension = shape.size(); dimension-- > 0; place /= shape[dimension]) {
    suffix.insert(0, fmt::format("_{}", place % shape[dimension]));
  }
  return suffix;
}

expressions::Variable range_of(const DeclaredType& type, const Names& names,
                               Translator& translator) {
  if (type.base == Type::truth) {
    return {.type = type.base, .lower = 0, .upper = 1};
  }
  return {.type = type.base,
          .lower = type.lower != nullptr ? translator.constant(*type.lower, names, type.base)
                                         : -HUGE_VAL,
          .upper = type.upper != nullptr ? translator.constant(*type.upper, names, type.base)
                                         : HUGE_VAL};
}

} // namespace

std::uint32_t Instance::location_named(const Json& location) const {
  const auto found = locations.find(location.as_text());
  if (found == locations.end()) {
    location.fail(fmt::format("'{}' has no location '{}'. {}", name, location.as_text(),
                              suggest(location.as_text(), keys_of(locations))));
  }
  return found->second;
}

Expression Instance::is_at(const Json& location) const {
  const std::uint32_t number = location_named(location);
  return location_slot
             ? applied(equal, {Expression::slot(*location_slot, Type::integer), whole(number)})
             : Expression();
}

void Declarations::read(const Value& constants) {
  globals.declare_functions(model_);
  read_constants(constants);
  list_instances();
  // The transient variables take the slots after all others.
  for (const bool are_transient : {false, true}) {
    add_variables(model_, nullptr, are_transient);
    for (Instance& instance : instances) {
      if (!are_transient) {
        add_location(instance);
      }
      add_variables(*instance.automaton, &instance, are_transient);
    }
  }
  read_transient_values(*this, program_, translator_);
  add_formulas();
}

void Declarations::read_constants(const Value& constants) {
  GivenConstants given(constants);
  for (const Json* declaration : model_.list("constants")) {
    declaration->allow({"name", "type", "value"});
    const Json& name = declaration->at("name");
    const Json* written = declaration->find("value");
    Symbol symbol{Term()};
    try {
      if (written != nullptr) {
        given.defined(name.as_text(), written->location());
        symbol.term = constant_value(*declaration, *written, globals);
      } else if (const auto value =
                     given.open(name.as_text(), DeclaredType(declaration->at("type")).base)) {
        symbol.term = checked(Term(*value), *declaration, name, globals);
      } else {
        throw MissingConstant(name.error(GivenConstants::missing(name.as_text())).what());
      }
    } catch (const MissingConstant&) {
      symbol.missing = std::current_exception();
    }
    globals.declare(name, std::move(symbol));
  }
  given.reject_unknown();
}

Term Declarations::constant_value(const Json& declaration, const Json& written,
                                  const Names& names) {
  return checked(translator_.term(written, names, Moment::step), declaration, written, names);
}

Term Declarations::checked(const Term& value, const Json& declaration, const Json& where,
                           const Names& names) {
  const DeclaredType type(declaration.at("type"));
  type.check(value, where);
  const expressions::Variable range = range_of(type, names, translator_);
  const std::string& name = declaration.at("name").as_text();
  std::vector<Expression> cells = translator_.cells(value, where);
  for (Expression& cell : cells) {
    const double number = cell.is_constant() ? cell.evaluate() : NAN;
    if (std::isnan(number) || (type.base == Type::integer && number != std::floor(number))) {
      where.fail(fmt::format("'{}' needs {} that is constant here.", name, name_of(type.base)));
    }
    if (number < range.lower || number > range.upper) {
      where.fail(fmt::format("{} is outside the range [{}..{}] of '{}'.", format_number(number),
                             format_number(range.lower), format_number(range.upper), name));
    }
    cell = Expression::constant(number, type.base);
  }
  return {std::move(cells), value.shape()};
}

void Declarations::list_instances() {
  Program::ByName<const Json*> automata;
  for (const Json* automaton : model_.at("automata").as_list()) {
    automaton->allow({"name", "variables", "functions", "restrict-initial", "locations",
                      "initial-locations", "edges"});
    const Json& name = automaton->at("name");
    if (!automata.emplace(name.as_text(), automaton).second) {
      name.fail(
          fmt::format("the automaton '{}' is declared twice. Rename one of them.", name.as_text()));
    }
  }
  const Json& elements = model_.at("system").at("elements");
  Program::ByName<std::size_t> copies;
  for (const Json* element : elements.as_list()) {
    element->allow({"automaton", "input-enable"});
    const Json& name = element->at("automaton");
    if (!automata.contains(name.as_text())) {
      name.fail(fmt::format("there is no automaton '{}'. {}", name.as_text(),
                            suggest(name.as_text(), keys_of(automata))));
    }
    ++copies[name.as_text()];
    Instance& instance =
        instances.emplace_back(element, automata[name.as_text()], name.as_text(), Names{&globals});
    instance.names.declare_functions(*instance.automaton);
    for (const Json* variable : instance.automaton->list("variables")) {
      ++local_name_counts_[variable->at("name").as_text()];
    }
    translator_.spend(
        instance.automaton->list("variables").size() + instance.names.functions.size(), name);
  }
  if (instances.empty()) {
    elements.fail("the system needs at least one automaton.");
  }
  // What the file itself calls a variable or a constant comes before any name that is made up.
  for (const char* kind : {"constants", "variables"}) {
    for (const Json* declaration : model_.list(kind)) {
      names_taken_.insert(declaration->at("name").as_text());
    }
  }
  for (const auto& entry : local_name_counts_) {
    names_taken_.insert(entry.first);
  }
  Program::ByName<std::size_t> numbers;
  for (Instance& instance : instances) {
    instance.name = unique(copies[instance.name] > 1
                               ? fmt::format("{}_{}", instance.name, ++numbers[instance.name])
                               : instance.name,
                           names_taken_);
  }
}

void Declarations::add_location(Instance& instance) {
  Variable variable;
  std::set<std::string> shown;
  for (const Json* location : instance.automaton->at("locations").as_list()) {
    location->allow({"name", "transient-values"});
    const Json& name = location->at("name");
    if (!instance.locations.emplace(name.as_text(), instance.locations.size()).second) {
      name.fail(
          fmt::format("the location '{}' is declared twice. Rename one of them.", name.as_text()));
    }
    variable.value_names.push_back(unique(name.as_text(), shown));
    translator_.spend(1, name);
  }
  const Json& initial = instance.automaton->at("initial-locations");
  if (initial.as_list().empty()) {
    initial.fail("an automaton needs an initial location.");
  }
  const std::uint32_t first = instance.location_named(*initial.as_list().front());
  if (instance.locations.size() == 1) {
    return;
  }
  static_cast<expressions::Variable&>(variable) = {
      instance.name, Type::integer, 0, static_cast<double>(instance.locations.size() - 1)};
  variable.initial = initial.as_list().size() == 1 ? std::optional<double>(first) : std::nullopt;
  variable.where = initial.location();
  instance.location_slot = program_.variables.size();
  program_.variables.push_back(std::move(variable));
}

void Declarations::add_variables(const Json& owner, Instance* instance, bool are_transient) {
  for (const Json* declaration : owner.list("variables")) {
    declaration->allow({"name", "type", "transient", "initial-value"});
    if (declaration->flag("transient") == are_transient) {
      const std::string& name = declaration->at("name").as_text();
      const bool is_shared = instance != nullptr && local_name_counts_[name] > 1;
      const std::string wanted = is_shared ? instance->name + "_" + name : name;
      add_variable(*declaration, plain(wanted) == name ? name : unique(wanted, names_taken_),
                   instance != nullptr ? instance->names : globals);
    }
  }
}

void Declarations::add_variable(const Json& declaration, const std::string& name, Names& names) {
  const DeclaredType type(declaration.at("type"));
  const bool is_transient = declaration.flag("transient");
  const Json* written = is_transient || type.dimensions > 0 ? &declaration.at("initial-value")
                                                            : declaration.find("initial-value");
  const Term initial = written != nullptr ? constant_value(declaration, *written, names) : Term();
  const std::size_t first = program_.variables.size() + program_.transients.size();
  if (first + initial.size() > max_variables) {
    declaration.fail(
        fmt::format("a model may have at most {} variables, counting each element of an array.",
                    max_variables));
  }
  names.declare(declaration.at("name"),
                {Term::of_slots(first, initial.shape(), type.base), is_transient});
  expressions::Variable range = range_of(type, names, translator_);
  for (std::size_t place = 0; place < initial.size(); ++place) {
    range.name = type.dimensions > 0
                     ? unique(name + index_suffix(initial.shape(), place), names_taken_)
                     : name;
    const double value = initial.cell(place).evaluate();
    if (is_transient) {
      program_.transients.push_back({range.name, value});
    } else {
      program_.variables.push_back({range,
                                    written != nullptr ? std::optional(value) : std::nullopt,
                                    {},
                                    declaration.location()});
    }
  }
}

void Declarations::add_formulas() {
  for (const auto& [name, symbol] : globals.symbols) {
    if (!symbol.term.is_assignable() && !symbol.missing && symbol.term.shape().empty()) {
      program_.formulas[name] = symbol.term.cell(0);
    }
  }
  for (const auto& [name, function] : globals.functions) {
    try {
      if (function->list("parameters").empty() && !globals.symbols.contains(name)) {
        const Term body = translator_.term(function->at("body"), globals, Moment::state);
        if (body.shape().empty()) {
          program_.formulas[name] = body.cell(0);
        }
      }
    } catch (const InputError&) { // NOLINT(bugprone-empty-catch): no fault unless it is called
    }
  }
  for (const Instance& instance : instances) {
    for (const Json* location : instance.automaton->list("locations")) {
      if (instance.location_slot) {
        const Json& name = location->at("name");
        program_.labels[instance.name + "." + name.as_text()] = instance.is_at(name);
      }
    }
  }
}

} // namespace qloom::programs::jani
