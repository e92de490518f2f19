#pragma once

#include "declared_type.hpp"
#include "names.hpp"

namespace qloom::programs::jani {

/// When an expression is evaluated, which decides what its transient variables mean.
enum class Moment : std::uint8_t {
  state,    ///< They have the values that the locations give them.
  step,     ///< They have their initial values, until assignments change those.
  property, ///< In a state, and `initial` and `deadlock` may be asked.
};

/// Turns JANI's expressions into qloom's, with calls and arrays written out.
class Translator {
public:
  /// Of all of a file's expressions together.
  static constexpr std::size_t max_terms = 50'000'000;
  static constexpr std::size_t max_nested_calls = 1000;
  /// They stand for the labels that the environment adds, until a property is asked for.
  static constexpr std::uint32_t initial_slot = UINT32_MAX - 1;
  static constexpr std::uint32_t deadlock_slot = UINT32_MAX - 2;

  Term term(const Json& expression, const Names& names, Moment moment);
  /// One value of this type, where an integer also counts as real.
  Expression value(const Json& expression, const Names& names, Moment moment, Type type);
  /// The same, where it must not depend on the state.
  double constant(const Json& expression, const Names& names, Type type);
  /// One assignment for each cell of a JANI assignment's `ref`.
  std::vector<Assignment> assignments(const Json& assignment, const Names& names, Moment moment);
  std::vector<Expression> cells(const Term& term, const Json& where);
  /// Counts towards `max_terms`.
  void spend(std::size_t terms, const Json& where);

private:
  std::size_t terms_ = 0;
};

/// Runs something that may throw std::invalid_argument, and places that.
template <class Make> auto placing(const Json& where, const Make& make) {
  try {
    return make();
  } catch (const std::invalid_argument& fault) {
    where.fail(std::string(fault.what()) + ".");
  }
}

} // namespace qloom::programs::jani
