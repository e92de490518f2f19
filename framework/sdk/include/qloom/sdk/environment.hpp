#pragma once

#include "qloom/sdk/component.hpp"

namespace qloom {

namespace mdp {
struct Task;
}
class Policy;

struct Step {
  double reward = 0;
  bool terminated = false;
  bool truncated = false; ///< Only for a limit that the host does not know; it keeps the clock.
};

/// The host builds one instance to train in and another to evaluate in.
class Environment : public Component {
public:
  static constexpr std::string_view kind = "environment";

  [[nodiscard]] virtual const Spaces& spaces() const = 0;
  /// Starts an episode that depends on the random stream alone, never on earlier episodes.
  virtual void reset(Observation& first) = 0;
  /// `action` is legal. `next` holds an older observation, so write all that can differ.
  virtual Step step(Action action, Observation& next) = 0;

  [[nodiscard]] virtual std::string action_name(Action action) const {
    return std::to_string(action);
  }
  /// Of a listed state, or of one of the model's.
  [[nodiscard]] virtual std::string state_name(State state) const { return std::to_string(state); }
  /// Writes what is seen in a listed state, or in one of the model's. False if the state does not
  /// settle that, as when the model leaves out parts that the agent sees.
  virtual bool observe(State /*state*/, Observation& /*observation*/) const { return false; }

  /// The exact finite model, or null. It may be built at the first call. Where states are listed,
  /// its states are those.
  [[nodiscard]] virtual const mdp::Task* task() const { return nullptr; }
  [[nodiscard]] virtual State model_state(const Observation& observation) const {
    return observation.index;
  }

  /// Where `Spaces::has_target`.
  [[nodiscard]] virtual bool in_target(const Observation& /*observation*/) const { return false; }
  /// What the controller does in place of the learner's choice, to stay inside the target.
  [[nodiscard]] virtual Action holding_action(const Observation& /*observation*/) const {
    return no_action;
  }
  /// Why training here is pointless, such as a target that cannot be held; normally empty.
  [[nodiscard]] virtual std::string refusal() const { return {}; }
  /// Adds figures of the trained controller, such as arrows on a map.
  virtual void illustrate(Policy& /*controller*/, Output& /*output*/) const {}
};

inline std::vector<std::string> action_names_of(const Environment& environment) {
  std::vector<std::string> names;
  for (Action action = 0; action < environment.spaces().actions; ++action) {
    names.push_back(environment.action_name(action));
  }
  return names;
}

} // namespace qloom
