#pragma once

#include "problem.hpp"

namespace qloom::boolean {

/// Holds a target from the rules of its own nodes, so that it needs no model and works at any size.
class Holder {
public:
  explicit Holder(const Problem& problem) : problem_(problem) {}

  /// The first action after which one of the target's patterns surely holds, else `no_action`.
  Action action(const Bits& state);
  /// Whether every state of the target has one. False too where there are too many cases to try.
  bool holds_whole_target();

private:
  [[nodiscard]] bool is_sure(const Pattern& pattern) const;

  const Problem& problem_;
  Bits variables_;
};

} // namespace qloom::boolean
