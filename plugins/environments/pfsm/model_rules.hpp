#pragma once

#include <qloom/mdp/model.hpp>

#include <cmath>
#include <span>
#include <string>
#include <vector>

// What holds for a model whichever format it came in.
namespace qloom::pfsm {

inline constexpr std::uint64_t most_states = 100'000'000;
inline constexpr std::uint64_t most_transitions = 2'000'000'000;

/// Whether `count` probabilities that were each rounded to six decimals could have this sum.
inline bool is_near_one(double sum, std::size_t count) {
  return std::abs(sum - 1) <= 1e-5 + (5e-7 * static_cast<double>(count));
}

/// Takes the rounding out of probabilities that add up to `sum`. Those that miss 1 only by the
/// error of adding them keep their bits, so that an exported model reads back the same.
inline void rescale(std::span<double> probabilities, double sum) {
  if (std::abs(sum - 1) > 0x1p-52 * static_cast<double>(probabilities.size())) {
    for (double& probability : probabilities) {
      probability /= sum;
    }
  }
}

/// Sorts names as people count (X2 before X10), and returns each old id's new one. Results then
/// depend neither on the order of a file's rows nor on its format.
std::vector<std::uint32_t> sort_naturally(mdp::Names& names);

/// Sorts each label's states and drops repeats.
void tidy_labels(mdp::Model& model);

/// The warning about states that a file gives nothing to do.
std::string dead_end_warning(const Location& file, std::size_t count, const std::string& first);

} // namespace qloom::pfsm
