#include "reward_structures.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>

namespace qloom::formats {
namespace {

/// A number, from 1 as in PRISM, stands for a name too.
std::size_t place_of(const Value& wanted, const std::vector<RewardStructure>& structures) {
  const auto named = std::ranges::find(structures, wanted.as_text(), &RewardStructure::name);
  if (named != structures.end()) {
    return named - structures.begin();
  }
  std::vector<std::string> names;
  for (const RewardStructure& structure : structures) {
    const std::string number = std::to_string(names.size() + 1);
    if (number == wanted.as_text()) {
      return names.size();
    }
    names.push_back(structure.name.empty() ? number : structure.name);
  }
  wanted.fail(fmt::format("unknown reward model '{}'. {}", wanted.as_text(),
                          suggest(wanted.as_text(), names)));
}

} // namespace

void choose_cost(const std::vector<RewardStructure>& structures, std::size_t usual,
                 Reading& reading, mdp::Model& model) {
  if (!reading.reward_model.is_nothing()) {
    model.cost = structures[place_of(reading.reward_model, structures)].by_choice;
    return;
  }
  std::vector<std::string> names;
  for (const RewardStructure& structure : structures) {
    names.push_back(structure.name.empty() ? fmt::format("number {} (no name)", names.size() + 1)
                                           : fmt::format("'{}'", structure.name));
  }
  if (names.size() > 1 && reading.is_cost_asked_for) {
    reading.warnings.push_back(
        fmt::format("{}: of the reward structures {}, {} is used. `reward_model` chooses another.",
                    reading.path, fmt::join(names, ", "), names[usual]));
  }
  if (!structures.empty()) {
    model.cost = structures[usual].by_choice;
  }
}

void add_named(std::vector<RewardStructure> structures, mdp::Model& model) {
  for (RewardStructure& structure : structures) {
    if (!structure.name.empty()) {
      add_rewards(std::move(structure.by_choice), model.reward_structures[structure.name]);
    }
  }
  for (auto& [name, rewards] : model.reward_structures) {
    if (rewards == model.cost) {
      rewards = std::vector<double>();
      model.cost_name = name;
      return;
    }
  }
}

void add_rewards(std::vector<double> rewards, std::vector<double>& total) {
  if (total.empty()) {
    total = std::move(rewards);
  } else {
    std::ranges::transform(total, rewards, total.begin(), std::plus());
  }
}

} // namespace qloom::formats
