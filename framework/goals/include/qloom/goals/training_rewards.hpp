#pragma once

#include "qloom/goals/monitor.hpp"
#include "qloom/sdk/analysis.hpp"

namespace qloom::goals {

/// Whether the learner is paid by the goal. Otherwise it gets the environment's own rewards, which
/// already say what the goal is.
bool goal_pays_learner(const Goal& goal);

/// The discount where it is not: the lowest that serves the goal, since a network's overestimates
/// fade only by that factor. A model tells which one does. Without one, the usual 0.99 is raised
/// only where the aim is to last, since every step then pays alike, and a mistake shows only when
/// it ends the episode much later.
double own_rewards_discount(const Goal& goal);
inline constexpr double discount_for_lasting = 0.995;

/// What a random policy met, to give the rewards a size.
struct Pilot {
  double decisions = 1;    ///< In an episode.
  double total = 0;        ///< The size of an episode's gains.
  bool may_circle = false; ///< An episode came back to a state, or states cannot be told apart.
};

/// How a goal becomes rewards and a discount. docs/goals.md gives the reasons.
struct TrainingRewards {
  TrainingRewards() = default;
  TrainingRewards(const Goal& goal, const Pilot& pilot);

  /// Sets what depends on the discount that the learner really has.
  void fit(const Goal& goal, double learners_discount, std::int64_t time_limit);

  double suited_discount = 0.99;
  std::optional<double> table_discount;
  double suited_initial_value = 0;
  double own = 0;          ///< Times the environment's reward.
  double gain = 0;         ///< Times `Monitor::last_gain`.
  double in_condition = 0; ///< For a step that ends there.
  double lingering = 0;    ///< What `each_decision` sums to in a run that never ends.
  double each_decision = 0;
  double happened = 0;
  double missed = 0;
  double stays_in_condition = 0; ///< For an episode that ends there for good.

private:
  void choose_discounts(const Goal& goal, const Pilot& pilot);
};

} // namespace qloom::goals
