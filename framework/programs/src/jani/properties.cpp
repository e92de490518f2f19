#include "properties.hpp"

#include "qloom/sdk/text.hpp"
#include "text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace qloom::programs::jani {
namespace {

using expressions::Operator;
using expressions::Property;
using Optimum = Property::Optimum;
using Path = Property::Path;
using Quantity = Property::Quantity;

/// When a reward's expression is paid.
struct Accumulation {
  bool on_steps = false; ///< After a step's assignments.
  bool on_exit = false;  ///< In the state that a step leaves.
};

bool is_literal(const Json& node, bool truth) {
  return node.is(Json::Kind::truth) && node.as_truth() == truth;
}

[[noreturn]] void refuse(const Json& where, std::string_view what) {
  where.fail(fmt::format("{} is not supported. docs/goals.md lists the forms of a goal.", what));
}

/// In PRISM's syntax.
std::string text_of(const Property& property) {
  constexpr std::array quantities{"P", "T", "R", "LRA"};
  constexpr std::array optima{"", "min", "max"};
  std::string head = quantities.at(static_cast<std::size_t>(property.quantity));
  head += property.reward_structure ? fmt::format(R"({{"{}"}})", *property.reward_structure) : "";
  head += optima.at(static_cast<std::size_t>(property.optimum));
  const std::optional<Property::Bound>& bound = property.bound;
  head += bound ? fmt::format("{}{}{}", bound->is_lower ? '>' : '<', bound->is_strict ? "" : "=",
                              format_number(bound->threshold))
                : "=?";
  const std::string steps = property.steps ? fmt::format("<={}", *property.steps) : "";
  const std::string until = property.along_text.empty() ? "F" : property.along_text + " U";
  const std::array<std::string, 6> paths{until + steps + " ",
                                         "G" + steps + " ",
                                         "F G ",
                                         "C" + steps,
                                         "",
                                         property.quantity == Quantity::share ? "" : "LRA"};
  const std::string text =
      fmt::format("{} [ {}{} ]", head, paths.at(static_cast<std::size_t>(property.path)),
                  property.condition_text);
  return property.filter == Property::Filter::mean
             ? text
             : fmt::format(R"(filter({}, {}, "init"))",
                           property.filter == Property::Filter::min ? "min" : "max", text);
}

/// Puts the environment's labels in place of the slots that stood for them.
Expression with_labels(const Expression& condition, expressions::Scope& scope) {
  expressions::Builder built;
  for (const Expression::Node& node : condition.nodes()) {
    if (node.operation == Operator::constant) {
      built.push(Expression::constant(node.constant, node.type));
    } else if (node.operation == Operator::element) {
      built.index(node.slot, static_cast<std::uint32_t>(node.constant), node.type);
    } else if (node.operation != Operator::slot) {
      built.apply(node.operation);
    } else if (node.slot < Translator::deadlock_slot) {
      built.push(Expression::slot(node.slot, node.type));
    } else {
      const expressions::Lexer label(
          node.slot == Translator::initial_slot ? R"("init")" : R"("deadlock")", {});
      built.push(scope.resolve(label.peek(), label));
    }
  }
  return std::move(built).finish();
}

class PropertyReader {
public:
  PropertyReader(const Names& names, Translator& translator, Program& program)
      : names_(names), translator_(translator), program_(program) {}

  Property read(const Json& declaration) && {
    name_ = declaration.at("name").as_text();
    const Json& whole = declaration.at("expression");
    const bool is_filtered = whole.operation() == "filter";
    read_comparison(is_filtered ? whole.at("values") : whole);
    if (is_filtered) {
      read_filter(whole);
    }
    // As in PRISM's syntax, a chain needs no optimum, and a bare bound speaks of all policies.
    if (program_.is_chain ||
        (property_.bound && property_.bound->is_lower == (property_.optimum == Optimum::min))) {
      property_.optimum = Optimum::unstated;
    }
    property_.text = text_of(property_);
    return std::move(property_);
  }

private:
  void read_filter(const Json& filter) {
    if (filter.at("states").operation() != "initial") {
      refuse(filter.at("states"), "a filter over other states than the initial ones");
    }
    const std::string& how = filter.at("fun").as_text();
    const bool is_known =
        property_.bound ? how == "∀" || how == "∃" : how == "min" || how == "max" || how == "avg";
    if (!is_known && how != "values") {
      refuse(filter.at("fun"), fmt::format("the filter '{}' on this value", how));
    }
    const auto is_open = [](const Variable& variable) { return !variable.initial; };
    if (how == "avg" || std::ranges::none_of(program_.variables, is_open)) {
      return;
    }
    if (property_.bound) {
      property_.filter =
          property_.bound->is_lower == (how != "∃") ? Property::Filter::min : Property::Filter::max;
    } else if (how != "values") {
      property_.filter = how == "min" ? Property::Filter::min : Property::Filter::max;
    }
  }

  static bool is_question(const Json& node) {
    const std::string_view name = node.operation();
    return name.size() == 4 && (name.ends_with("min") || name.ends_with("max"));
  }

  void read_comparison(const Json& node) {
    const std::string_view sign = node.operation();
    const bool is_above = sign == ">" || sign == "≥";
    if (!is_above && sign != "<" && sign != "≤" && sign != "=") {
      read_question(node);
      return;
    }
    const bool is_mirrored = is_question(node.at("right"));
    read_question(node.at(is_mirrored ? "right" : "left"));
    const double threshold =
        translator_.constant(node.at(is_mirrored ? "left" : "right"), names_, Type::real);
    property_.bound = {is_above != is_mirrored, sign == ">" || sign == "<", threshold};
    if (sign == "=") {
      if (property_.quantity != Quantity::probability || (threshold != 0 && threshold != 1)) {
        refuse(node, "a test for equality, but of a probability with 0 or 1,");
      }
      property_.bound->is_lower = threshold == 1;
    }
  }

  void read_question(const Json& node) {
    const std::string_view name = node.operation();
    if (!is_question(node) || std::string_view("PES").find(name[0]) == std::string_view::npos) {
      refuse(node, name.empty() ? "a property with no P, E or S"
                                : fmt::format("a property of the form '{}'", name));
    }
    property_.optimum = name.ends_with("min") ? Optimum::min : Optimum::max;
    if (name[0] == 'P') {
      read_path(node.at("exp"));
    } else if (name[0] == 'E') {
      read_expectation(node);
    } else {
      read_long_run(node);
    }
  }

  /// The operand of `F`, however that is written; else null.
  static const Json* eventually(const Json& path) {
    if (path.operation() == "U" && is_literal(path.at("left"), true)) {
      return &path.at("right");
    }
    return path.operation() == "F" ? &path.at("exp") : nullptr;
  }

  /// The same of `G`.
  static const Json* always(const Json& path) {
    if (path.operation() == "W" && is_literal(path.at("right"), false)) {
      return &path.at("left");
    }
    if (path.operation() == "R" && is_literal(path.at("left"), false)) {
      return &path.at("right");
    }
    return path.operation() == "G" ? &path.at("exp") : nullptr;
  }

  void read_path(const Json& path) {
    if (path.operation() == "¬" && eventually(path.at("exp")) != nullptr) {
      property_.steps = step_bound(path.at("exp"));
      read_condition(Path::always, *eventually(path.at("exp")));
      property_.condition = applied(Operator::logical_not, {property_.condition});
      property_.condition_text = "!(" + property_.condition_text + ")";
    } else if (const Json* kept = always(path)) {
      property_.steps = step_bound(path);
      read_condition(Path::always, *kept);
    } else if (const Json* reached = eventually(path)) {
      property_.steps = step_bound(path);
      const bool is_held = always(*reached) != nullptr && !property_.steps && !step_bound(*reached);
      read_condition(is_held ? Path::persistence : Path::until,
                     is_held ? *always(*reached) : *reached);
    } else if (path.operation() == "U") {
      property_.steps = step_bound(path);
      read_condition(Path::until, path.at("left"));
      property_.along = property_.condition;
      property_.along_text = property_.condition_text;
      read_condition(Path::until, path.at("right"));
    } else {
      refuse(path, fmt::format("the probability of the path formula '{}'", path.operation()));
    }
  }

  std::optional<std::int64_t> step_bound(const Json& path) {
    path.allow({"op", "exp", "left", "right", "step-bounds", "time-bounds", "reward-bounds"});
    if (path.find("time-bounds") != nullptr || !path.list("reward-bounds").empty()) {
      refuse(path, path.find("time-bounds") != nullptr ? "a time bound" : "a reward bound");
    }
    const Json* interval = path.find("step-bounds");
    if (interval == nullptr) {
      return std::nullopt;
    }
    interval->allow({"lower", "lower-exclusive", "upper", "upper-exclusive"});
    const Json* lower = interval->find("lower");
    if (lower != nullptr && steps_in(*lower, interval->flag("lower-exclusive") ? 1 : 0) > 0) {
      refuse(*lower, "a lower bound on the steps");
    }
    const Json* upper = interval->find("upper");
    return upper == nullptr
               ? std::nullopt
               : std::optional(steps_in(*upper, interval->flag("upper-exclusive") ? -1 : 0));
  }

  std::int64_t steps_in(const Json& number, int shift) {
    constexpr auto max_steps = static_cast<double>(Property::max_steps);
    const double steps = translator_.constant(number, names_, Type::integer) + shift;
    if (steps < 0 || steps > max_steps || steps != std::floor(steps)) {
      number.fail(fmt::format("the steps must be a whole number from 0 to {:.0f}.", max_steps));
    }
    return static_cast<std::int64_t>(steps);
  }

  void read_condition(Path path, const Json& condition) {
    property_.path = path;
    property_.condition = translator_.value(condition, names_, Moment::property, Type::truth);
    property_.condition_text = jani::text_of(condition);
  }

  void read_expectation(const Json& node) {
    node.allow(
        {"op", "exp", "accumulate", "reach", "step-instant", "time-instant", "reward-instants"});
    const Json* reach = node.find("reach");
    const Json* instant = node.find("step-instant");
    if (node.find("time-instant") != nullptr || !node.list("reward-instants").empty()) {
      refuse(node, node.find("time-instant") != nullptr ? "a time instant" : "a reward instant");
    }
    if (node.list("accumulate").empty()) {
      refuse(node, "an instantaneous reward, which has no \"accumulate\",");
    }
    if ((reach == nullptr) == (instant == nullptr)) {
      refuse(node, reach == nullptr ? "a total reward with no end"
                                    : "an expected sum with both \"reach\" and \"step-instant\"");
    }
    const Accumulation when = accumulation(node.at("accumulate"));
    if (reach == nullptr) {
      property_.path = Path::cumulative;
      property_.steps = steps_in(*instant, 0);
    } else {
      read_condition(Path::until, *reach);
    }
    const Json& reward = node.at("exp");
    if (reach != nullptr && when.on_steps != when.on_exit && reward.is(Json::Kind::number) &&
        reward.as_number() == 1) {
      property_.quantity = Quantity::steps;
    } else {
      read_reward(reward, when);
    }
  }

  void read_long_run(const Json& node) {
    node.allow({"op", "exp", "accumulate"});
    const Json& value = node.at("exp");
    const Json* listed = node.find("accumulate");
    property_.path = Path::long_run;
    if (translator_.term(value, names_, Moment::property).type() != Type::truth) {
      read_reward(value, listed == nullptr ? Accumulation{true, true} : accumulation(*listed));
    } else if (listed == nullptr || !accumulation(*listed).on_steps) {
      property_.quantity = Quantity::share;
      read_condition(Path::long_run, value);
    } else {
      refuse(*listed, "accumulating a truth value on steps");
    }
  }

  static Accumulation accumulation(const Json& listed) {
    Accumulation when;
    for (const Json* item : listed.as_list()) {
      if (item->as_text() != "time" && item->as_text() != "steps" && item->as_text() != "exit") {
        item->fail(R"(expected "steps", "exit" or "time".)");
      }
      when.on_steps |= item->as_text() == "steps";
      when.on_exit |= item->as_text() == "exit";
    }
    if (!when.on_steps && !when.on_exit) {
      listed.fail(
          R"(no time passes in this type of model, so this sum is always 0. Accumulate on "steps" or "exit".)");
    }
    return when;
  }

  void read_reward(const Json& reward, Accumulation when) {
    RewardStructure made{.name = name_, .where = reward.location()};
    if (when.on_exit) {
      made.items.push_back({.value = translator_.value(reward, names_, Moment::state, Type::real),
                            .where = made.where});
    }
    if (when.on_steps) {
      made.after_assignments = translator_.value(reward, names_, Moment::step, Type::real);
    }
    std::vector<RewardStructure>& known = program_.reward_structures;
    const auto same = std::ranges::find_if(known, [&](const RewardStructure& other) {
      return other.after_assignments == made.after_assignments &&
             std::ranges::equal(other.items, made.items, {}, &RewardStructure::Item::value,
                                &RewardStructure::Item::value) &&
             (!reward.is(Json::Kind::text) || other.name == reward.as_text());
    });
    while (std::ranges::find(known, made.name, &RewardStructure::name) != known.end()) {
      made.name += '_';
    }
    property_.quantity = Quantity::reward;
    property_.reward_structure =
        (same != known.end() ? *same : known.emplace_back(std::move(made))).name;
  }

  const Names& names_;
  Translator& translator_;
  Program& program_;
  std::string name_;
  Property property_;
};

} // namespace

void add_properties(const Json& model, const Names& names, Translator& translator,
                    Program& program) {
  for (const Json* declaration : model.list("properties")) {
    const Json& name = declaration->at("name");
    auto& read = program.properties[name.as_text()];
    if (read) {
      name.fail(
          fmt::format("the property '{}' is declared twice. Rename one of them.", name.as_text()));
    }
    try {
      read = [property = PropertyReader(names, translator, program).read(*declaration)](
                 expressions::Scope& scope) {
        Property asked = property;
        asked.along = with_labels(property.along, scope);
        asked.condition = with_labels(property.condition, scope);
        return asked;
      };
    } catch (const InputError& fault) {
      read = [fault](expressions::Scope& /*scope*/) -> Property { throw InputError(fault); };
    }
  }
}

} // namespace qloom::programs::jani
