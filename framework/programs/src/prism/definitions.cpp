#include "definitions.hpp"

#include <fmt/format.h>

#include <set>

namespace qloom::programs::prism {

void Definitions::add(std::string_view name, const Token& at, const Lexer& lexer, Entry entry) {
  entry.where = lexer.location(at);
  if (const auto [held, is_new] = entries_.try_emplace(name, std::move(entry)); !is_new) {
    lexer.fail(at, fmt::format("'{}' is also declared in {}. Rename one of them.", name,
                               held->second.where.text()));
  }
}

void Definitions::add(const Definition& definition, GivenConstants& given) {
  const std::string name(definition.name.text);
  Entry entry{.definition = &definition};
  if (!definition.has_body) {
    entry.value = given.open(name, definition.type.value_or(Type::integer));
  } else if (definition.is_constant) {
    given.defined(name, definition.body.location(definition.name));
  }
  add(definition.name.text, definition.name, definition.body, std::move(entry));
}

void Definitions::add_variable(std::string_view name, const Token& at, const Lexer& lexer,
                               Expression slot) {
  add(name, at, lexer, {.value = std::move(slot)});
}

const Definitions::Entry* Definitions::find(std::string_view name) const {
  const auto found = entries_.find(name);
  return found == entries_.end() ? nullptr : &found->second;
}

void Definitions::count_terms(std::size_t terms, const Token& at, const Lexer& lexer) {
  terms_ += terms;
  if (terms_ > max_terms) {
    lexer.fail(at, fmt::format("with its formulas and renamed modules written out, the program "
                               "passes the limit of {} terms.",
                               max_terms));
  }
}

std::string_view NameScope::renamed(std::string_view name) const {
  const auto found = renaming_.find(name);
  return found == renaming_.end() ? name : found->second;
}

Expression NameScope::resolve(const Token& token, const Lexer& lexer) {
  if (token.kind == Token::Kind::label) {
    lexer.fail(token, "only properties can use a label. Make it a formula, and leave out the "
                      "quotation marks.");
  }
  const Definitions::Entry* entry = definitions_.find(token.text);
  const bool is_formula =
      entry != nullptr && entry->definition != nullptr && !entry->definition->is_constant;
  const std::string_view name = is_formula ? token.text : renamed(token.text);
  entry = definitions_.find(name);
  if (entry == nullptr) {
    lexer.fail(token,
               fmt::format("unknown name '{}'. {}", name, suggest(name, definitions_.names())));
  }
  const Expression& value =
      entry->value ? *entry->value : (is_formula ? *this : top_).value_of(*entry->definition);
  definitions_.count_terms(value.nodes().size(), token, lexer);
  return value;
}

Expression NameScope::read(Lexer& lexer, Type type) {
  constexpr std::size_t upkeep = 4; // What an expression costs in memory beside its terms.
  const Token first = lexer.peek();
  Expression parsed = parse_expression(lexer, *this);
  if (parsed.type() != type && (type != Type::real || parsed.type() == Type::truth)) {
    lexer.fail(first,
               fmt::format("expected {}, and this is {}.{}",
                           type == Type::real ? "a number" : name_of(type), name_of(parsed.type()),
                           type == Type::integer && parsed.type() == Type::real
                               ? " floor(...) makes it an integer."
                               : ""));
  }
  definitions_.count_terms(upkeep + (lexer.text_from(first).size() / 4), first, lexer);
  return parsed;
}

double NameScope::read_constant(Lexer& lexer, Type type) {
  const Token first = lexer.peek();
  const Expression parsed = read(lexer, type);
  if (!parsed.is_constant()) {
    lexer.fail(first, "expected a constant, and this depends on a variable.");
  }
  const double value = parsed.evaluate();
  if (std::isnan(value) ||
      (type == Type::integer && (std::isinf(value) || value != std::floor(value)))) {
    lexer.fail(first, fmt::format("expected {}, and this comes to {}.", name_of(type), value));
  }
  return value;
}

const Definition* NameScope::unread(const Token& token) const {
  const Definitions::Entry* entry =
      token.kind == Token::Kind::name ? definitions_.find(token.text) : nullptr;
  if (entry == nullptr || entry->value || values_.contains(entry->definition) ||
      (entry->definition->is_constant && this != &top_)) {
    return nullptr;
  }
  return entry->definition;
}

// Reads what it depends on first, depth first, so that a long chain of definitions takes no stack.
const Expression& NameScope::value_of(const Definition& wanted) {
  std::vector<std::pair<const Definition*, Lexer>> path;
  std::set<const Definition*> begun{&wanted};
  if (!values_.contains(&wanted)) {
    path.emplace_back(&wanted, wanted.body);
  }
  try {
    while (!path.empty()) {
      auto& [definition, lexer] = path.back();
      if (missing_.contains(definition) || lexer.peek().is(";")) {
        values_.emplace(definition, read_body(*definition));
        path.pop_back();
      } else if (const Token token = lexer.next(); const Definition* needed = unread(token)) {
        if (!begun.insert(needed).second) {
          lexer.fail(token, fmt::format("'{}' is defined in terms of itself.", token.text));
        }
        path.emplace_back(needed, needed->body);
      }
    }
  } catch (const MissingConstant& fault) {
    for (const auto& waiting : path) {
      missing_.emplace(waiting.first, fault.what());
    }
    throw;
  }
  return values_.at(&wanted);
}

Expression NameScope::read_body(const Definition& definition) {
  Lexer lexer = definition.body;
  if (const auto found = missing_.find(&definition); found != missing_.end()) {
    throw MissingConstant(found->second);
  }
  if (!definition.has_body) {
    throw MissingConstant(lexer.location(definition.name),
                          GivenConstants::missing(definition.name.text));
  }
  Expression value;
  if (definition.is_constant) {
    Lexer ahead = lexer;
    const Type type = definition.type ? *definition.type : parse_expression(ahead, *this).type();
    value = Expression::constant(read_constant(lexer, type), type);
  } else {
    value = parse_expression(lexer, *this);
    definitions_.count_terms(value.nodes().size(), definition.name, lexer);
  }
  lexer.expect(";");
  return value;
}

} // namespace qloom::programs::prism
