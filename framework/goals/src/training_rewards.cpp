#include "qloom/goals/training_rewards.hpp"
#include "least_discount.hpp"

#include <algorithm>
#include <utility>

namespace qloom::goals {
namespace {

using Path = Property::Path;
using Quantity = Property::Quantity;

/// What a good episode's gains come to. Errors then stay where even the Huber loss is quadratic, so
/// that a network learns means, and rare events count in full.
constexpr double usual_return = 0.2;

/// A discount under which an episode's last step still counts nearly in full.
double patient_discount(double decisions) { return std::max(0.99, 1 - (1 / (30 * decisions))); }

struct Sizes {
  double usual = 1;
  double largest = 1; ///< From any state where it is finite.
};

/// Of the goal's sum under a good controller.
Sizes sizes_of(const Goal& goal, const Pilot& pilot) {
  Sizes sizes{pilot.total, pilot.total};
  if (goal.usable_task() != nullptr && goal.has_optimum()) {
    const checking::Values& optimum = goal.optimum();
    sizes = {std::abs(optimum.initial.value), 0};
    for (const double value : optimum.value) {
      sizes.largest =
          std::isfinite(value) ? std::max(sizes.largest, std::abs(value)) : sizes.largest;
    }
  }
  for (const double fallback : {sizes.largest, pilot.total, 1.0}) {
    sizes.usual = sizes.usual > 0 && std::isfinite(sizes.usual) ? sizes.usual : fallback;
  }
  return sizes;
}

} // namespace

bool goal_pays_learner(const Goal& goal) {
  const Property& property = goal.property();
  return goal.is_written() ||
         (property.quantity == Quantity::reward && property.path != Path::cumulative);
}

double own_rewards_discount(const Goal& goal) {
  const Spaces& spaces = goal.environment().spaces();
  const mdp::Task* task = goal.usable_task();
  if (goal.property().quantity == Quantity::steps && task != nullptr && task->step_reward == 0 &&
      task->target_reward > 0) {
    TrainingRewards for_arriving;
    for_arriving.happened = 1;
    return least_faithful_discount(goal, for_arriving).value_or(spaces.discount);
  }
  if (goal.property().path != Path::cumulative || spaces.max_episode_steps == 0) {
    return spaces.discount;
  }
  return least_discount_for_return(goal).value_or(
      spaces.episode_length == Better::higher ? discount_for_lasting : spaces.discount);
}

TrainingRewards::TrainingRewards(const Goal& goal, const Pilot& pilot) {
  if (!goal_pays_learner(goal)) {
    own = 1;
    suited_discount = own_rewards_discount(goal);
    return;
  }
  const Property& property = goal.property();
  const double sign = goal.maximizes() ? 1 : -1;
  const bool cannot_settle =
      property.path == Path::persistence &&
      (goal.usable_task() == nullptr || goal.is_fraction() != goal.maximizes());
  if (property.path == Path::long_run) {
    gain =
        sign * 0.1 * (goal.is_fraction() || pilot.total == 0 ? 1 : pilot.decisions / pilot.total);
  } else if (property.quantity == Quantity::probability) {
    (property.path == Path::always ? missed : happened) =
        property.path == Path::always ? -sign : sign;
    suited_initial_value = std::max(happened + missed, 0.0) / 2;
    in_condition = cannot_settle ? sign * 0.01 : 0;
    choose_discounts(goal, pilot);
  } else if (property.path == Path::cumulative || property.path == Path::discounted) {
    gain = sign * usual_return / (pilot.total > 0 ? pilot.total : 1);
    suited_discount = property.discount;
  } else {
    const Sizes sizes = sizes_of(goal, pilot);
    gain = sign * usual_return / sizes.usual;
    lingering = gain * 1.5 * std::max(sizes.largest, sizes.usual);
    missed = lingering * 5;
    // From 0, a cheap cycle would look best until its charges had added up.
    suited_initial_value = goal.maximizes() ? 0 : -1.5 * usual_return;
    choose_discounts(goal, pilot);
  }
}

void TrainingRewards::choose_discounts(const Goal& goal, const Pilot& pilot) {
  const Property& property = goal.property();
  const std::optional<double> faithful = least_faithful_discount(goal, *this);
  suited_discount = faithful.value_or(property.steps ? 1 : patient_discount(pilot.decisions));
  if (!faithful && aims_to_arrive(goal) && pilot.may_circle) {
    // A network circles for ever if a wasted step costs less than its overestimates gain.
    const bool pays_only_at_end = goal.is_fraction() && property.path != Path::persistence;
    table_discount = std::exchange(suited_discount, pays_only_at_end ? 0.98 : 0.99);
  }
}

void TrainingRewards::fit(const Goal& goal, double learners_discount, std::int64_t time_limit) {
  const Property& property = goal.property();
  const double later_steps = learners_discount < 1 ? learners_discount / (1 - learners_discount)
                                                   : static_cast<double>(time_limit);
  if (own != 0) {
    // A dead end is worth what staying in it would be.
    const mdp::Task* task = goal.usable_task();
    missed = task != nullptr ? std::min(task->step_reward, 0.0) * later_steps : 0;
  } else if (property.quantity == Quantity::share) {
    stays_in_condition = gain * later_steps;
  } else if (property.quantity != Quantity::probability) {
    // Lingering for ever then loses to arriving, however cheap it is.
    each_decision = lingering / (1 + later_steps);
  }
}

} // namespace qloom::goals
