#pragma once

#include "qloom/sdk/archive.hpp"
#include "qloom/sdk/results.hpp"

#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

namespace qloom {

using Action = std::uint32_t;
using State = std::uint32_t;
inline constexpr Action no_action = UINT32_MAX;
inline constexpr State no_state = UINT32_MAX;

/// What an environment's observations and actions look like.
struct Spaces {
  std::size_t actions = 0;
  /// The width of a network's input.
  std::size_t features = 0;
  /// The input is the one-hot form of `Observation::index`, and no features are written.
  bool one_hot = false;
  /// Above 0 where states can be listed; then `Observation::index` tells them apart.
  std::size_t states = 0;
  /// Above 0 where states are discrete and not listed; then `Observation::key` tells them apart.
  std::size_t key_bytes = 0;
  bool has_target = false;
  /// The environment's own time limit, which `train.max_episode_steps` replaces; 0 for none.
  std::int64_t max_episode_steps = 0;
  /// Whether long or short episodes are good. With a target that ends them, short ones are.
  Better episode_length = Better::unstated;
  /// Bounds on a step's own reward, where they are known and there is no model to tell.
  double min_reward = -HUGE_VAL;
  double max_reward = HUGE_VAL;
  /// The discount that suits the goal, for a learner whose own is not set.
  double discount = 0.99;
  /// Set where a table, which needs no gap between its values, can look further ahead.
  std::optional<double> table_discount;
  /// The value with which a table begins.
  double initial_value = 0;
  /// Whether the host should take an action by itself where no other is legal.
  bool skips_forced_moves = false;

  [[nodiscard]] bool is_discrete() const { return states > 0 || key_bytes > 0; }
};

/// Sized once from the Spaces and then overwritten, so that a step allocates nothing.
struct Observation {
  Observation() = default;
  explicit Observation(const Spaces& spaces)
      : features(spaces.one_hot ? 0 : spaces.features), legal(spaces.actions),
        key(spaces.key_bytes) {
    for (Action action = 0; action < legal.size(); ++action) {
      legal[action] = action;
    }
  }

  std::vector<float> features;
  /// Ascending and never empty. It starts as every action, so most environments leave it alone.
  std::vector<Action> legal;
  std::vector<std::uint8_t> key;
  State index = no_state;
  /// What the environment needs to know the state again, and the agent may not see.
  std::vector<std::uint8_t> hidden;

  void serialize(Archive& archive) { archive(features, legal, key, index, hidden); }
};

struct Transition {
  const Observation& from;
  Action action;
  double reward;
  const Observation& to;   ///< The true successor, also when the episode ends here.
  bool terminated = false; ///< Nothing follows `to`, so its value is 0.
  bool truncated = false;  ///< The episode was cut short, so `to` keeps its value.
  double bonus = 0;        ///< The exploration's. Learners add it; reported returns never do.

  [[nodiscard]] bool ends_episode() const { return terminated || truncated; }
};

} // namespace qloom
