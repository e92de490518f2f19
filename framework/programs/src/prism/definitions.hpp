#pragma once

#include "outline.hpp"

#include "qloom/programs/constants.hpp"

namespace qloom::programs::prism {

/// The names that a program and its properties declare.
class Definitions {
public:
  /// Of all expressions together, with formulas and renamed modules written out.
  static constexpr std::size_t max_terms = 10'000'000;

  struct Entry {
    Location where;
    const Definition* definition = nullptr; ///< Null for a variable.
    std::optional<Expression> value;        ///< Of a variable or an open constant.
  };

  /// It must outlive this.
  void add(const Definition& definition, GivenConstants& given);
  void add_variable(std::string_view name, const Token& at, const Lexer& lexer, Expression slot);

  [[nodiscard]] const Entry* find(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> names() const { return keys_of(entries_); }
  void count_terms(std::size_t terms, const Token& at, const Lexer& lexer);

private:
  void add(std::string_view name, const Token& at, const Lexer& lexer, Entry entry);

  std::map<std::string_view, Entry> entries_;
  std::size_t terms_ = 0;
};

using Renaming = std::map<std::string_view, std::string_view>;

/// What names mean at the top of a program, or in a renamed copy of a module. There, formulas are
/// written out first and then renamed. Each definition is read when it is first used.
class NameScope : public expressions::Scope {
public:
  explicit NameScope(Definitions& definitions) : definitions_(definitions), top_(*this) {}
  NameScope(NameScope& top, Renaming renaming)
      : definitions_(top.definitions_), top_(top), renaming_(std::move(renaming)) {}

  [[nodiscard]] std::string_view renamed(std::string_view name) const;
  Expression resolve(const Token& token, const Lexer& lexer) override;

  /// Reads an expression of this type, where an integer also serves as a real number.
  Expression read(Lexer& lexer, Type type);
  double read_constant(Lexer& lexer, Type type);

private:
  /// Null unless this scope has yet to read a definition of that name.
  [[nodiscard]] const Definition* unread(const Token& token) const;
  const Expression& value_of(const Definition& wanted);
  Expression read_body(const Definition& definition);

  Definitions& definitions_;
  NameScope& top_;
  Renaming renaming_;
  std::map<const Definition*, Expression> values_;
  std::map<const Definition*, std::string> missing_; ///< Why these have no value.
};

} // namespace qloom::programs::prism
