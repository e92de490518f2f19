#pragma once

#include "qloom/sdk/environment.hpp"
#include "qloom/sdk/policy.hpp"

#include <optional>
#include <vector>

namespace qloom::trial {

/// The one policy that evaluation, analyses and exports receive: the learner's greedy action,
/// and inside the target the holding action that the environment names.
class Controller final : public Policy {
public:
  Controller(const Environment& environment, ActionValues& learner)
      : environment_(environment), learner_(learner) {}

  Action act(const Observation& seen) override;
  /// Its action in each listed state, or else in each of the model's. Empty where there are
  /// neither, or where it reads more than they hold.
  std::optional<std::vector<Action>> tabulate();

private:
  const Environment& environment_;
  ActionValues& learner_;
};

} // namespace qloom::trial
