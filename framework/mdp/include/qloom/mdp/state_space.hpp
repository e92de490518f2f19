#pragma once

#include "qloom/mdp/model.hpp"
#include "qloom/mdp/state_numbering.hpp"
#include "qloom/mdp/successors.hpp"

#include <functional>

namespace qloom::mdp {

struct BuildSettings {
  std::size_t max_states = 0;
  std::size_t max_transitions = 0;
  std::vector<std::size_t> reward_structures;
  /// Where this holds the build goes no further: each action stays, and pays nothing. May be null.
  std::function<bool(std::span<const Word>)> stops_at;
};

/// What can be reached from the initial states, numbered breadth first.
struct StateSpace {
  /// Such as "more than 100 states (`max_states`)", and then the rest is empty.
  std::string exceeded;
  /// Its transitions and `initial`. Names, rewards and valuations are left to the caller.
  Model model;
  std::vector<double> initial;              ///< By state.
  std::vector<std::vector<double>> rewards; ///< Of each structure that was asked for, by choice.
  StateNumbering states{Spaces{}};          ///< Their keys are the bytes of the packed states.
};

StateSpace build_state_space(const Successors& successors, const BuildSettings& settings);

} // namespace qloom::mdp
