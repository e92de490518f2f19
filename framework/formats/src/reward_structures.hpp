#pragma once

#include "qloom/formats/reading.hpp"

namespace qloom::formats {

struct RewardStructure {
  std::string name; ///< Empty where the file gives none.
  std::vector<double> by_choice;
};

/// Makes the model's cost the structure that the experiment asks for, else the one at `usual`.
void choose_cost(const std::vector<RewardStructure>& structures, std::size_t usual,
                 Reading& reading, mdp::Model& model);

/// Gives the model the structures that have names, once it has its cost. Those of one name add up.
void add_named(std::vector<RewardStructure> structures, mdp::Model& model);

void add_rewards(std::vector<double> rewards, std::vector<double>& total);

} // namespace qloom::formats
