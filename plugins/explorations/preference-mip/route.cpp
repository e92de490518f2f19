#include "route.hpp"

#include <algorithm>

namespace qloom::preference {
namespace {

/// Values rise from 0, so after any number of sweeps the best choices lead onward.
constexpr int sweeps = 6;
/// Below 1, so that the shorter of two sure ways wins.
constexpr double max_discount = 0.995;

/// Breadth first from these states. `neighbours(state, add)` calls `add` with each next one.
template <class Neighbours>
std::vector<State> nearest_first(std::span<const State> sources, std::size_t state_count,
                                 Neighbours neighbours) {
  std::vector<State> order;
  std::vector<bool> is_met(state_count);
  const auto add = [&](State state) {
    if (!is_met[state]) {
      is_met[state] = true;
      order.push_back(state);
    }
  };
  std::ranges::for_each(sources, add);
  for (std::size_t expanded = 0; expanded < order.size();) {
    neighbours(order[expanded++], add);
  }
  return order;
}

} // namespace

Route::Route(const CountModel& counts, const Spaces& spaces)
    : counts_(counts),
      discount_(std::min(spaces.table_discount.value_or(spaces.discount), max_discount)),
      least_payment_(std::min(spaces.initial_value, 0.0)) {}

/// Where every step costs, an end pays by being better than a learner expects.
double Route::payment(const CountModel::Outcome& outcome) const {
  const double mean = outcome.total_reward / static_cast<double>(outcome.count);
  return outcome.terminated ? std::max(mean - least_payment_, 0.0) : 0;
}

double Route::value_of(Choice choice) const {
  double value = 0;
  for (const CountModel::Outcome& outcome : counts_.outcomes(choice)) {
    const bool goes_on = !outcome.terminated && outcome.next < values_.size();
    value += (goes_on ? discount_ * values_[outcome.next] : payment(outcome)) *
             static_cast<double>(outcome.count) / static_cast<double>(counts_.tries(choice));
  }
  return value;
}

State Route::farthest_untried() const {
  State farthest = counts_.initial_states().front();
  nearest_first(counts_.initial_states(), counts_.state_count(), [&](State state, auto add) {
    for (const Choice choice : counts_.choices(state)) {
      farthest = counts_.tries(choice) == 0 ? state : farthest;
      for (const CountModel::Outcome& outcome : counts_.outcomes(choice)) {
        if (!outcome.terminated) {
          add(outcome.next);
        }
      }
    }
  });
  return farthest;
}

void Route::find() {
  values_.assign(counts_.state_count(), 0);
  moves_.assign(values_.size(), no_choice);
  std::vector<State> owners; // By choice.
  std::vector<State> ends;
  for (const State state : counts_.states()) {
    for (const Choice choice : counts_.choices(state)) {
      owners.push_back(state);
      if (value_of(choice) > 0) {
        ends.push_back(state);
      }
    }
  }
  farthest_ = no_state;
  if (ends.empty()) {
    farthest_ = ends.emplace_back(farthest_untried());
    values_[farthest_] = 1;
  }
  const std::vector<State> order = nearest_first(ends, values_.size(), [&](State state, auto add) {
    for (const CountModel::Outcome& arrival : counts_.arrivals(state)) {
      add(owners[arrival.choice]);
    }
  });
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    for (const State state : order) {
      for (const Choice choice : counts_.choices(state)) {
        if (const double value = value_of(choice); value > values_[state]) {
          values_[state] = value;
          moves_[state] = choice;
        }
      }
    }
  }
}

double Route::detour(State state, Choice choice) const {
  if (!is_found() || farthest_ != no_state) {
    return 0;
  }
  const double best = follow(state) == no_choice ? 0 : value_of(follow(state));
  return best > 0 ? std::clamp((1 - (value_of(choice) / best)) / (1 - discount_), 0.0, 1.0) : 1;
}

} // namespace qloom::preference
