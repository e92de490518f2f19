#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

namespace qloom {

/// n^-decay, from tables, because std::pow would take a fifth of a training step.
/// Past n = 2048 it interpolates, with a relative error below 3e-7.
class FallingPower {
public:
  explicit FallingPower(double decay) {
    for (std::size_t exponent = 0; exponent < by_exponent_.size(); ++exponent) {
      by_exponent_[exponent] = std::exp2(-decay * static_cast<double>(exponent));
    }
    for (std::size_t knot = 0; knot < by_mantissa_.size(); ++knot) {
      by_mantissa_[knot] = std::pow(1 + (static_cast<double>(knot) / pieces), -decay);
    }
  }

  /// For n of at least 1.
  double operator()(std::uint32_t n) const {
    const int exponent = std::bit_width(n) - 1;
    // The piece's number in the high half, and the position within it in the low half.
    const std::uint64_t mantissa = std::uint64_t{n} << (32 + piece_bits - exponent);
    const double* knots = &by_mantissa_[(mantissa >> 32U) - pieces];
    const double between = static_cast<std::uint32_t>(mantissa) * 0x1p-32;
    return by_exponent_[exponent] * (knots[0] + (between * (knots[1] - knots[0])));
  }

private:
  static constexpr int piece_bits = 10;
  static constexpr std::size_t pieces = 1U << piece_bits;

  std::array<double, 32> by_exponent_{};
  std::array<double, pieces + 1> by_mantissa_{};
};

} // namespace qloom
