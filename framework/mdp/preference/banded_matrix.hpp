#pragma once

#include "qloom/mdp/preference/lanes.hpp"

#include <array>
#include <cstdint>
#include <unordered_map>
#include <vector>

namespace qloom::mdp::preference {

/// A sparse matrix whose rows come in groups of `lanes`, each group stored as pieces of diagonals.
/// Where neighbouring rows read neighbouring columns, as on a grid, one vector load serves the
/// whole group, with no gather. Elsewhere a piece holds one entry, and costs what a scalar entry
/// would. Equal pieces share their weights, which keeps a large regular model in the cache.
class BandedMatrix {
public:
  /// Adds to one row of the group that is being built.
  void add(std::size_t lane, std::uint32_t column, double weight);
  void close_group();

  /// A group's rows times a vector, which has `lanes` finite numbers to spare at both ends: its
  /// column 0 is `padded[lanes]`. Equal rows give equal bits, whatever else their groups hold.
  [[gnu::always_inline]] void multiply(std::size_t group, const double* padded, Lanes& sum) const {
    sum = Lanes{};
    const Band* end = bands_.data() + first_band_[group + 1];
    for (const Band* band = bands_.data() + first_band_[group]; band != end; ++band) {
      sum += lanes_at(weights_[band->weights].data()) * lanes_at(padded + band->start);
    }
  }

private:
  struct Band {
    std::uint32_t start; ///< Where the first row reads the padded vector.
    std::uint32_t weights;
  };
  struct alignas(sizeof(Lanes)) Weights : std::array<double, lanes> {};
  struct Entry {
    std::uint32_t start;
    std::uint32_t lane;
    double weight;
  };

  std::uint32_t intern(const Weights& weights);

  std::vector<std::uint32_t> first_band_{0};
  std::vector<Band> bands_;
  std::vector<Weights> weights_;
  std::vector<Entry> open_;
  std::unordered_map<std::size_t, std::uint32_t> weights_by_hash_;
};

} // namespace qloom::mdp::preference
