#include "signals.hpp"

#include <algorithm>
#include <array>

namespace qloom::fused {
namespace {

using BitSquare = std::array<std::uint64_t, block>;

/// Swaps the off-diagonal quarters, and then those of every smaller square.
template <std::size_t Half = block / 2> void transpose(BitSquare& bits) {
  constexpr std::uint64_t low_halves = ~std::uint64_t{0} / ((std::uint64_t{1} << Half) + 1);
  for (std::size_t first = 0; first < block; first += 2 * Half) {
    for (std::size_t i = 0; i < Half; ++i) {
      const std::uint64_t differing =
          ((bits[first + i] >> Half) ^ bits[first + i + Half]) & low_halves;
      bits[first + i] ^= differing << Half;
      bits[first + i + Half] ^= differing;
    }
  }
  if constexpr (Half > 1) {
    transpose<Half / 2>(bits);
  }
}

} // namespace

Signals::Signals(std::size_t most_rows, std::size_t columns)
    : columns_(columns), numbers_(most_rows * stride_for(columns)),
      row_masks_(most_rows * divide_up(columns, block)),
      column_masks_(columns * divide_up(most_rows, block)) {}

SparseMatrix Signals::sparse_transposed(const Matrix& matrix) {
  for (std::size_t row = 0; row < matrix.rows; row += block) {
    for (std::size_t column = 0; column < columns_; column += block) {
      BitSquare bits{};
      std::copy_n(&row_masks_[(column / block * matrix.rows) + row],
                  std::min(block, matrix.rows - row), bits.begin());
      transpose(bits);
      std::copy_n(bits.begin(), std::min(block, columns_ - column),
                  &column_masks_[(row / block * columns_) + column]);
    }
  }
  return {matrix.data, columns_, matrix.rows, 1, matrix.stride, column_masks_.data()};
}

} // namespace qloom::fused
