#include "qloom/mdp/returns.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace qloom::mdp {
namespace {

double best_return(const Task& task, const std::vector<Action>* policy, double discount,
                   std::int64_t horizon) {
  const Model& model = *task.model;
  const double steps = discount < 1 ? 1 + (std::log(1e-13) / std::log(discount)) : horizon;
  std::vector<double> later(model.state_count());
  std::vector<double> now = later;
  for (std::int64_t step = 0; step < steps; ++step) {
    for (const State state : model.states()) {
      double best = -HUGE_VAL;
      for (const Choice choice : model.choices(state)) {
        if (policy == nullptr || (*policy)[state] == model.action[choice]) {
          double sum = 0;
          for (const std::uint32_t t : model.transitions(choice)) {
            sum += model.probability[t] * (task.reward(t) + (discount * later[model.next[t]]));
          }
          best = std::max(best, sum);
        }
      }
      now[state] = task.terminal[state] != 0 ? 0 : best;
    }
    if (now == later) {
      break;
    }
    now.swap(later);
  }
  return std::inner_product(later.begin(), later.end(), task.initial.begin(), 0.0);
}

} // namespace

double policy_return(const Task& task, const std::vector<Action>& policy, double discount,
                     std::int64_t horizon) {
  return best_return(task, &policy, discount, horizon);
}

double optimal_return(const Task& task, double discount, std::int64_t horizon) {
  return best_return(task, nullptr, discount, horizon);
}

} // namespace qloom::mdp
