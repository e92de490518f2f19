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
  explicit SumTree(std::size_t size) : leaves_(std::bit_ceil(size)), sums_(2 * leaves_) {}

  [[nodiscard]] double total() const { return sums_[1]; }
  /// After writing through this, call `refresh`.
  double& operator[](std::uint32_t item) { return sums_[leaves_ + item]; }

  /// Sums are worked out afresh and never adjusted, so rounding errors do not pile up.
  void refresh(std::span<const std::uint32_t> items) {
    for (unsigned shift = 1; (leaves_ >> shift) > 0; ++shift) {
      const std::size_t first = leaves_ >> shift;
      if (first <= items.size()) {
        refresh_all_before(2 * first);
        return;
      }
      for (const std::uint32_t item : items) {
        add_children(first + (item >> shift));
      }
    }
  }

  /// For each point in [0, total()], the item whose stretch holds it; never one that is 0.
  /// The points are used up.
  void find(std::span<double> points, std::span<std::uint32_t> items) const {
    std::ranges::fill(items, 0);
    for (std::size_t first = 2; first <= leaves_; first *= 2) {
      const double* level = &sums_[first];
      for (std::size_t i = 0; i < items.size(); ++i) {
        // Going left or right is a coin toss, so this has no branch. Read as an unsigned integer,
        // a negative number is larger than any other.
        const std::uint32_t left = 2 * items[i];
        const auto point = std::bit_cast<std::uint64_t>(points[i]);
        const auto past_left = std::bit_cast<std::uint64_t>(points[i] - level[left]);
        points[i] = std::bit_cast<double>(std::min(point, past_left));
        items[i] = left + 1 - static_cast<std::uint32_t>(past_left >> 63U);
      }
    }
    for (std::uint32_t& item : items) {
      while (item > 0 && sums_[leaves_ + item] == 0) {
        --item;
      }
    }
  }

  /// Only the first `used` items differ from 0.
  void serialize(Archive& archive, std::size_t used) {
    archive.bytes(&sums_[leaves_], used * sizeof(double));
    if (archive.is_loading()) {
      refresh_all_before(leaves_);
    }
  }

private:
  void add_children(std::size_t node) { sums_[node] = sums_[2 * node] + sums_[(2 * node) + 1]; }

  void refresh_all_before(std::size_t end) {
    for (std::size_t node = end - 1; node > 0; --node) {
      add_children(node);
    }
  }

  std::size_t leaves_;
  std::vector<double> sums_; ///< Node n has the children 2n and 2n + 1, and the root is 1.
};

} // namespace qloom
