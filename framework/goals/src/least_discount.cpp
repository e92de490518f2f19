#include "least_discount.hpp"

#include <algorithm>
#include <array>

namespace qloom::goals {
namespace {

using namespace checking;

constexpr std::size_t max_transitions = 200'000;

/// The expected reward of each choice in training, as if no move were forced.
std::vector<double> choice_rewards(const Model& model, const StepRewards& gains,
                                   const std::vector<Outcome>& outcomes,
                                   const TrainingRewards& rewards) {
  std::vector<double> paid(model.action.size(), rewards.each_decision);
  for (Choice choice = 0; choice < paid.size(); ++choice) {
    for (const std::uint32_t taken : model.transitions(choice)) {
      const double fixed = gains.by_choice.empty() ? gains.constant : gains.by_choice[choice];
      const Outcome outcome = outcomes[model.next[taken]];
      paid[choice] += model.probability[taken] *
                      ((rewards.gain * (gains.by_transition ? gains.by_transition(taken) : fixed)) +
                       (outcome == Outcome::happened ? rewards.happened : 0) +
                       (outcome == Outcome::missed ? rewards.missed : 0));
    }
  }
  return paid;
}

} // namespace

bool aims_to_arrive(const Goal& goal) {
  const Property& property = goal.property();
  return !property.steps && property.path != Property::Path::always &&
         goal.is_fraction() == goal.maximizes();
}

std::optional<double> least_faithful_discount(const Goal& goal, TrainingRewards rewards) {
  // Only a reward for arriving gets a short horizon, and it must be felt where the episode begins.
  constexpr double least_share_felt = 0.25;

  const Task* task = goal.usable_task();
  if (!aims_to_arrive(goal) || task == nullptr || task->model->next.size() > max_transitions) {
    return std::nullopt;
  }
  const Model& model = *task->model;
  const Values& optimum = goal.optimum();
  std::vector<Outcome> outcomes = Prospects(goal).outcome;
  Query arrival = goal.query(model);
  arrival.quantity = goal.is_fraction() ? Query::Quantity::until : Query::Quantity::total;
  arrival.absorbing.resize(model.state_count());
  for (const State state : model.states()) {
    outcomes[state] = std::isinf(optimum.value[state]) ? Outcome::missed : outcomes[state];
    arrival.condition[state] = outcomes[state] == Outcome::happened ? 1 : 0;
    arrival.absorbing[state] = outcomes[state] != Outcome::open ? 1 : 0;
  }
  for (const double discount : {0.9, 0.95, 0.98, 0.99, 0.995, 0.998, 0.999}) {
    const bool is_short = discount < 0.99;
    if (is_short ? rewards.happened == 0 : !goal_pays_learner(goal)) {
      continue;
    }
    rewards.fit(goal, discount, 0);
    const std::vector<double> paid = choice_rewards(model, arrival.rewards, outcomes, rewards);
    const Query discounted{.quantity = Query::Quantity::discounted,
                           .absorbing = arrival.absorbing,
                           .discount = discount,
                           .rewards = {.by_choice = paid}};
    Values best = solve(model, discounted);
    goal.combine(best, task->initial);
    if (is_short &&
        best.initial.value < least_share_felt * (goal.is_fraction() ? optimum.initial.value : 1)) {
      continue;
    }
    const double tolerated_gap = goal.is_fraction() && !is_short ? 0.01 : 0.002;
    Values attained = solve(model, best.action, arrival);
    goal.combine(attained, task->initial);
    if (std::abs(attained.initial.value - optimum.initial.value) <=
        tolerated_gap * optimum.initial.value) {
      return discount;
    }
  }
  return goal.is_fraction() ? std::optional(0.9999) : std::nullopt;
}

std::optional<double> least_discount_for_return(const Goal& goal) {
  const Task* task = goal.usable_task();
  if (task == nullptr || task->model->next.size() > max_transitions) {
    return std::nullopt;
  }
  const Query wanted = goal.query(*task->model);
  Query discounted = wanted;
  discounted.quantity = Query::Quantity::discounted;
  discounted.steps.reset();
  const auto attained_under = [&](double discount) {
    discounted.discount = discount;
    Values attained = solve(*task->model, solve(*task->model, discounted).action, wanted);
    goal.combine(attained, task->initial);
    return attained.initial.value;
  };
  const auto is_near = [](double value, double best) {
    return value >= best - (0.01 * std::abs(best));
  };

  // A policy that cannot see the time may be far from the optimum under every discount.
  constexpr std::array discounts{0.99, 0.995, 0.998, 0.999};
  std::vector<double> values;
  for (const double discount : discounts) {
    if (is_near(values.emplace_back(attained_under(discount)), goal.optimum().initial.value)) {
      break;
    }
  }
  const double best = std::ranges::max(values);
  return discounts[std::ranges::find_if(values,
                                        [&](double value) { return is_near(value, best); }) -
                   values.begin()];
}

} // namespace qloom::goals
