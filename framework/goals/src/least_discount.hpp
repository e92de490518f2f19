#pragma once

#include "qloom/goals/training_rewards.hpp"

namespace qloom::goals {

/// Of a probability or a sum until a condition: whether it is best to get there, at any time.
bool aims_to_arrive(const Goal& goal);

/// For a goal of getting somewhere, with no step bound: a discount just high enough that the best
/// policy under it and these rewards is nearly the goal's. A higher one would leave a network too
/// little to tell progress from waiting. Empty for other goals, where the model is absent or large,
/// for a sum that needs more than 0.999, and for own rewards that need more than 0.98.
std::optional<double> least_faithful_discount(const Goal& goal, TrainingRewards rewards);

/// For the return of an episode: the lowest discount from 0.99 up whose best policy comes within 1%
/// of what any of them attains. Empty where the model is absent or large.
std::optional<double> least_discount_for_return(const Goal& goal);

} // namespace qloom::goals
