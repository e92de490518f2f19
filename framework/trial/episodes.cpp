#include "qloom/trial/episodes.hpp"

#include <fmt/format.h>

namespace qloom::trial {

void Episodes::fail_illegal(Action action) {
  throw std::runtime_error(fmt::format("action {} was chosen where it is not legal", action));
}

std::vector<Episode> roll_out(Environment& environment, Policy& policy, const RolloutPlan& plan) {
  std::vector<Episode> finished;
  Episodes episodes(environment, plan.max_episode_steps);
  while (std::ssize(finished) < plan.episodes) {
    const Transition transition = episodes.step(policy.act(episodes.seen()));
    if (plan.observer) {
      plan.observer(transition);
    }
    if (transition.ends_episode()) {
      finished.push_back(episodes.episode());
    }
  }
  return finished;
}

} // namespace qloom::trial
