#pragma once

#include "qloom/mdp/names.hpp"
#include "qloom/sdk/observation.hpp"

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace qloom::mdp {

/// A state with one of its legal actions, as an index into the model's arrays.
using Choice = std::uint32_t;
inline constexpr Choice no_choice = UINT32_MAX;

/// One flag a state.
using StateSet = std::vector<std::uint8_t>;

/// Consecutive indices, to loop over without the compile time of <ranges>.
struct Indices {
  struct Iterator {
    std::uint32_t index;
    std::uint32_t operator*() const { return index; }
    void operator++() { ++index; }
    bool operator==(const Iterator&) const = default;
  };

  std::uint32_t first;
  std::uint32_t last; ///< One past the end.

  [[nodiscard]] Iterator begin() const { return {first}; }
  [[nodiscard]] Iterator end() const { return {last}; }
  [[nodiscard]] std::uint32_t size() const { return last - first; }
};

class Valuations;

/// A finite MDP in compressed rows. Every state has a choice, a state's actions ascend, and a
/// choice's probabilities are above 0, sum to 1 and go to different states.
struct Model {
  Names state_names;
  Names action_names;
  std::vector<Choice> first_choice{0};            ///< By state, and one more.
  std::vector<Action> action;                     ///< By choice.
  std::vector<std::uint32_t> first_transition{0}; ///< By choice, and one more.
  std::vector<State> next;                        ///< By transition.
  std::vector<double> probability;                ///< By transition.
  std::vector<double> reward; ///< By transition; empty where the task's rewards apply.
  std::vector<double> cost;   ///< Expected, by choice; empty where the model has none.
  std::map<std::string, std::vector<State>, std::less<>> labels; ///< Each ascending.
  std::vector<State> initial;                                    ///< As the model's file says.
  /// The reward structures that its file names, each by choice. One that nothing asks for is empty,
  /// and so is the one called `cost_name`, whose values `cost` holds.
  std::map<std::string, std::vector<double>, std::less<>> reward_structures;
  std::string cost_name;
  std::shared_ptr<const Valuations> valuations; ///< Null where states have no variables.

  [[nodiscard]] std::uint32_t state_count() const {
    return static_cast<std::uint32_t>(first_choice.size() - 1);
  }
  [[nodiscard]] Indices states() const { return {0, state_count()}; }
  [[nodiscard]] Indices choices(State state) const {
    return {first_choice[state], first_choice[state + 1]};
  }
  [[nodiscard]] Indices transitions(Choice choice) const {
    return {first_transition[choice], first_transition[choice + 1]};
  }
  [[nodiscard]] std::span<const Action> legal(State state) const {
    return {action.data() + first_choice[state], choices(state).size()};
  }
  /// `no_choice` where the action is not legal.
  [[nodiscard]] Choice choice_of(State state, Action taken) const {
    const Indices candidates = choices(state);
    if (taken < candidates.size() && action[candidates.first + taken] == taken) {
      return candidates.first + taken;
    }
    for (const Choice choice : candidates) {
      if (action[choice] == taken) {
        return choice;
      }
    }
    return no_choice;
  }

  // Build in order: a choice's transitions, then the choice, and after its choices the state.
  void add_transition(State to, double weight) {
    next.push_back(to);
    probability.push_back(weight);
  }
  void close_choice(Action taken) {
    action.push_back(taken);
    first_transition.push_back(static_cast<std::uint32_t>(next.size()));
  }
  void close_state() { first_choice.push_back(static_cast<Choice>(action.size())); }

  /// The union of the states, labels and conditions that a user listed.
  /// An unknown name is an InputError.
  [[nodiscard]] StateSet resolve_set(const Value& names) const;
};

} // namespace qloom::mdp
