#pragma once

#include <qloom/sdk/archive.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

namespace qloom {

/// Numbers of at least 0 with their partial sums. It works on a batch one level at a time, so that
/// the processor overlaps the batch's walks through the tree.
class SumTree {
public:
  explicit SumTree(std::size_t size) {
    do {
      size = (size + fan - 1) / fan;
      levels_.emplace_back(size);
    } while (size > 1);
    levels_.emplace_back(1);
  }

  [[nodiscard]] double total() const { return levels_.back().sums[0]; }
  /// After writing through this, call `refresh`.
  double& operator[](std::uint32_t item) { return levels_[0].sums[item]; }

  /// Sums are worked out afresh and never adjusted, so rounding errors do not pile up.
  void refresh(std::span<const std::uint32_t> items) {
    for (std::size_t height = 0; height + 1 < levels_.size(); ++height) {
      if (levels_[height].families <= items.size()) {
        refresh_from(height);
        return;
      }
      for (const std::uint32_t item : items) {
        add_up(height, item >> (fan_bits * (height + 1)));
      }
    }
  }

  /// For each point in [0, total()], the item whose stretch holds it; never one that is 0.
  /// The points are used up.
  void find(std::span<double> points, std::span<std::uint32_t> items) const {
    std::ranges::fill(items, 0);
    for (std::size_t height = levels_.size() - 1; height-- > 0;) {
      const Level& level = levels_[height];
      for (std::size_t i = 0; i < items.size(); ++i) {
        // A point at the very end, or rounded past it, strays among the zeros after the last item.
        const std::size_t first = fan * std::min<std::size_t>(items[i], level.families - 1);
        const std::size_t found = first + last_at_most(&level.starts[first], points[i]);
        points[i] -= level.starts[found];
        items[i] = static_cast<std::uint32_t>(found);
      }
    }
    for (std::uint32_t& item : items) {
      while (item > 0 && levels_[0].sums[item] == 0) {
        --item;
      }
    }
  }

  /// Only the first `used` items differ from 0.
  void serialize(Archive& archive, std::size_t used) {
    archive.bytes(levels_[0].sums.data(), used * sizeof(double));
    if (archive.is_loading()) {
      refresh_from(0);
    }
  }

private:
  static constexpr unsigned fan_bits = 3;
  static constexpr std::size_t fan = 1U << fan_bits;

  /// Family n is the nodes from `fan` × n on, and their parent is node n of the next level.
  struct Level {
    explicit Level(std::size_t count) : families(count), sums(count * fan), starts(count * fan) {}

    std::size_t families;
    std::vector<double> sums;
    std::vector<double> starts; ///< The total of a node's elder siblings.
  };

  /// Such numbers are in the order of their bits, and integers compare without a branch.
  static std::size_t last_at_most(const double* starts, double point) {
    std::size_t last = 0;
#pragma GCC unroll 8
    for (std::size_t child = 1; child < fan; ++child) {
      last += std::bit_cast<std::uint64_t>(starts[child]) <= std::bit_cast<std::uint64_t>(point);
    }
    return last;
  }

  void add_up(std::size_t height, std::size_t family) {
    const double* sums = &levels_[height].sums[family * fan];
    double* starts = &levels_[height].starts[family * fan];
    double total = sums[0];
#pragma GCC unroll 8
    for (std::size_t child = 1; child < fan; ++child) {
      starts[child] = total;
      total += sums[child];
    }
    levels_[height + 1].sums[family] = total;
  }

  void refresh_from(std::size_t lowest) {
    for (std::size_t height = lowest; height + 1 < levels_.size(); ++height) {
      for (std::size_t family = 0; family < levels_[height].families; ++family) {
        add_up(height, family);
      }
    }
  }

  std::vector<Level> levels_; ///< From the items up to one that holds only the total.
};

} // namespace qloom
