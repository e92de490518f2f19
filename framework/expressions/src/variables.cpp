#include "qloom/expressions/variables.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace qloom::expressions {

Expression VocabularyScope::resolve(const Token& token, const Lexer& lexer) {
  const std::vector<Variable>& variables = vocabulary_.variables;
  const auto variable = std::ranges::find(variables, token.text, &Variable::name);
  const auto as_variable = [&] {
    return Expression::slot(variable - variables.begin(), variable->type);
  };
  if (token.kind == Token::Kind::name) {
    if (variable != variables.end()) {
      return as_variable();
    }
    if (const auto found = vocabulary_.formulas.find(token.text);
        found != vocabulary_.formulas.end()) {
      return found->second;
    }
  }
  if (const auto found = vocabulary_.labels.find(token.text); found != vocabulary_.labels.end()) {
    return found->second;
  }
  if (const auto found = vocabulary_.unavailable.find(token.text);
      found != vocabulary_.unavailable.end()) {
    throw InputError(found->second);
  }
  if (others_.has(token.text)) {
    const std::size_t place = std::ranges::find(labels_met_, token.text) - labels_met_.begin();
    if (place == labels_met_.size()) {
      labels_met_.emplace_back(token.text);
    }
    return Expression::slot(variables.size() + place, Type::truth);
  }
  // Quotation marks let a node have any name.
  if (variable != variables.end() && variable->type == Type::truth) {
    return as_variable();
  }
  fail_unknown(token, lexer);
}

void VocabularyScope::fail_unknown(const Token& token, const Lexer& lexer) const {
  std::vector<std::string> known = keys_of(vocabulary_.labels);
  std::ranges::move(keys_of(vocabulary_.formulas), std::back_inserter(known));
  for (const Variable& variable : vocabulary_.variables) {
    known.push_back(variable.name);
  }
  std::ranges::move(others_.list(), std::back_inserter(known));
  const bool may_be_variable = token.kind == Token::Kind::name && !vocabulary_.variables.empty();
  lexer.fail(token, fmt::format("unknown {} '{}'. {}",
                                may_be_variable ? "variable or label" : "state or label",
                                token.text, suggest(token.text, known)));
}

Property read_property(std::string_view text, const Location& origin, const Vocabulary& vocabulary,
                       Scope& scope) {
  Lexer lexer(text, origin);
  if (text.find('[') != std::string::npos) {
    Property property = parse_property(lexer, scope);
    lexer.accept(";");
    lexer.expect_end();
    return property;
  }
  const std::string_view name = lexer.peek().kind == Token::Kind::label ? lexer.peek().text : text;
  if (const auto named = vocabulary.properties.find(name); named != vocabulary.properties.end()) {
    return named->second(scope);
  }
  const std::vector<std::string> known = keys_of(vocabulary.properties);
  throw InputError(origin,
                   fmt::format("goal: the model has no property '{}'. {}", name,
                               known.empty() ? R"(Write one, such as 'Pmax=? [ F "goal" ]'.)"
                                             : suggest(name, known)));
}

std::vector<std::string> names_in(std::string_view text, const Location& origin) {
  std::vector<std::string> names;
  for (Lexer lexer(text, origin); lexer.peek().kind != Token::Kind::end; lexer.next()) {
    if (lexer.peek().kind == Token::Kind::name || lexer.peek().kind == Token::Kind::label) {
      names.emplace_back(lexer.peek().text);
    }
  }
  return names;
}

} // namespace qloom::expressions
