#include "qloom/goals/training_environment.hpp"

#include "qloom/mdp/state_numbering.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace qloom::goals {
namespace {

using namespace checking;
using Path = Property::Path;

/// For a least sum until a condition, the states from which that can always be missed.
StateSet lost_states(const Goal& goal, const Prospects& prospects) {
  const bool is_least_sum =
      !goal.is_fraction() && !goal.maximizes() && goal.property().path <= Path::persistence;
  if (!is_least_sum || std::ranges::count(prospects.outcome, Outcome::missed) == 0 ||
      std::isinf(goal.optimum().initial.value)) {
    return {};
  }
  const std::vector<double>& values = goal.optimum().value;
  StateSet lost(values.size());
  std::ranges::transform(values, lost.begin(), [](double value) { return std::isinf(value); });
  return lost;
}

} // namespace

bool TrainingEnvironment::is_needed(const Goal& goal, const Prospects& prospects) {
  const Spaces& spaces = goal.environment().spaces();
  if (goal_pays_learner(goal) || spaces.skips_forced_moves ||
      own_rewards_discount(goal) != spaces.discount) {
    return true;
  }
  for (State state = 0; state < prospects.outcome.size(); ++state) {
    if (prospects.outcome[state] == Outcome::missed && goal.usable_task()->terminal[state] == 0) {
      return true;
    }
  }
  return false;
}

TrainingEnvironment::TrainingEnvironment(const Goal& goal, const Prospects& prospects,
                                         const World& world, const TrainingRewards& rewards)
    : goal_(goal), world_(world), monitor_(goal, prospects, world), view_(goal), rewards_(rewards),
      spaces_(view_.spaces()), lost_(lost_states(goal, prospects)), plain_(inner().spaces()) {
  goal.prepare(world);
  spaces_.discount = rewards.suited_discount;
  spaces_.table_discount = rewards.table_discount;
  spaces_.initial_value = rewards.suited_initial_value;
  // A learner's discount counts decisions, and the goal's counts steps.
  spaces_.skips_forced_moves &=
      goal.property().path != Path::discounted && goal.property().path != Path::long_run;
}

Pilot TrainingEnvironment::fly_pilot(const Goal& goal, const Prospects& prospects,
                                     const World& world, std::int64_t time_limit, Random random) {
  constexpr int max_episodes = 50;
  constexpr std::int64_t enough_decisions = 10'000;
  TrainingRewards gains;
  gains.gain = 1;
  TrainingEnvironment environment(goal, prospects, world, gains);
  Observation observation(environment.spaces());
  std::int64_t decisions = 0;
  double total = 0;
  int episodes = 0;
  mdp::StateNumbering numbering(environment.spaces());
  bool may_circle = !environment.spaces().is_discrete();
  for (; episodes < max_episodes && decisions < enough_decisions; ++episodes) {
    environment.reset(observation);
    double weight = 1;
    Step step;
    std::unordered_set<State> met;
    for (std::int64_t time = 0;
         time < std::min(time_limit, enough_decisions) && !step.terminated && !step.truncated;
         ++time) {
      may_circle = may_circle || !met.insert(numbering.number(observation)).second;
      step = environment.step(random.pick(observation.legal), observation);
      total += weight * std::abs(step.reward);
      weight *= goal.property().discount;
      ++decisions;
    }
  }
  return {static_cast<double>(decisions) / episodes, total / episodes, may_circle};
}

Outcome TrainingEnvironment::outcome() const {
  // The time limit of the environment's own return is hidden from the agent, so it ends nothing.
  if (!goal_.is_written() && goal_.property().path == Path::cumulative) {
    return Outcome::open;
  }
  const bool is_lost =
      !lost_.empty() && monitor_.state() != no_state && lost_[monitor_.state()] != 0;
  return is_lost ? Outcome::missed : monitor_.outcome();
}

void TrainingEnvironment::reset(Observation& first) {
  world_.environment.reset(plain_);
  monitor_.start(plain_);
  has_ended_ = outcome() != Outcome::open;
  unreported_ = 0;
  Step before_any_decision;
  take_forced_moves(before_any_decision);
  show(first);
}

Step TrainingEnvironment::step(Action action, Observation& next) {
  Step total;
  // An episode may begin at its end.
  if (!has_ended_) {
    move(action, total);
    take_forced_moves(total);
    total.reward += rewards_.each_decision;
  }
  if (outcome() != Outcome::open) {
    total.reward += outcome() == Outcome::happened ? rewards_.happened : rewards_.missed;
    total.reward += monitor_.in_condition() ? rewards_.stays_in_condition : 0;
  }
  total.terminated = has_ended_;
  own_reward_ = std::exchange(unreported_, 0);
  show(next);
  return total;
}

void TrainingEnvironment::move(Action action, Step& total) {
  const Step taken = world_.environment.step(action, plain_);
  monitor_.advance(action, taken, plain_);
  const bool has_own = world_.rewards != nullptr && !world_.rewards->reward_structures().empty();
  unreported_ += has_own ? world_.rewards->last_reward(0) : taken.reward;
  total.reward += (rewards_.own * taken.reward) + (rewards_.gain * monitor_.last_gain()) +
                  (monitor_.in_condition() ? rewards_.in_condition : 0);
  total.truncated = taken.truncated;
  has_ended_ = taken.terminated || outcome() != Outcome::open;
}

void TrainingEnvironment::take_forced_moves(Step& total) {
  // Then the agent is asked after all, so that a run with no choices still meets its time limit.
  constexpr int max_in_a_row = 1000;
  for (int taken = 0; spaces_.skips_forced_moves && plain_.legal.size() == 1 && !has_ended_ &&
                      !total.truncated && taken < max_in_a_row;
       ++taken) {
    move(plain_.legal.front(), total);
  }
}

void TrainingEnvironment::show(Observation& observation) const {
  if (is_timed()) {
    view_.show(plain_, monitor_.time(), observation);
  } else {
    observation = plain_;
  }
}

std::string TrainingEnvironment::state_name(State state) const {
  const std::size_t states = inner().spaces().states;
  return is_timed() && states > 0
             ? fmt::format("{} at {}", inner().state_name(state % states), state / states)
             : inner().state_name(state);
}

const std::vector<std::string>& TrainingEnvironment::reward_structures() const {
  static const std::vector<std::string> names{"reward"};
  return names;
}

} // namespace qloom::goals
