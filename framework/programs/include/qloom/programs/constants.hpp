#pragma once

#include "qloom/expressions/expression.hpp"
#include "qloom/sdk/value.hpp"

#include <optional>

namespace qloom::programs {

/// An open constant has been given no value, which is no fault until something needs it.
class MissingConstant : public InputError {
public:
  using InputError::InputError;
};

/// The values that an experiment gives to the constants that a program leaves open.
class GivenConstants {
public:
  /// From a map, or from text such as "K=4,N=2". Every fault is an InputError.
  explicit GivenConstants(const Value& given);

  /// Call one of these two for each constant that the program declares.
  std::optional<expressions::Expression> open(const std::string& name, expressions::Type type);
  void defined(const std::string& name, const Location& where) const;
  /// Afterwards, refuses a value that no open constant took.
  void reject_unknown() const;

  /// What to tell a user whose program uses an open constant that has no value.
  static std::string missing(std::string_view name);

private:
  Value given_;
  std::vector<std::string> open_;
};

} // namespace qloom::programs
