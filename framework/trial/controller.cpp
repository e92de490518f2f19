#include "qloom/trial/controller.hpp"

#include "qloom/mdp/task.hpp"

#include <cmath>

namespace qloom::trial {

Action Controller::act(const Observation& seen) {
  if (const Action holding = environment_.holding_action(seen); holding != no_action) {
    return holding;
  }
  const std::span<const double> values = learner_.values(seen);
  for (const Action action : seen.legal) {
    if (std::isnan(values[action])) {
      throw std::runtime_error("the learner gives a value that is NaN");
    }
  }
  return greedy_action(values, seen.legal);
}

std::optional<std::vector<Action>> Controller::tabulate() {
  std::size_t states = environment_.spaces().states;
  if (states == 0) {
    const mdp::Task* task = environment_.task();
    if (task == nullptr) {
      return std::nullopt;
    }
    states = task->model->state_count();
  }
  std::vector<Action> actions(states);
  Observation seen(environment_.spaces());
  for (State state = 0; state < states; ++state) {
    if (!environment_.observe(state, seen)) {
      return std::nullopt;
    }
    actions[state] = act(seen);
  }
  return actions;
}

} // namespace qloom::trial
