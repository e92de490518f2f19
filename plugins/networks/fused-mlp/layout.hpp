#pragma once

#include "signals.hpp"

#include <qloom/sdk/network.hpp>

namespace qloom::fused {

/// Where one layer lies in a flat buffer of weights, or of anything that has one number a weight.
struct Layer {
  std::size_t inputs = 0;
  std::size_t outputs = 0;
  /// A row for each output, which suits the narrow last layer. Otherwise there is a row for each
  /// input, so that an input of 0 costs nothing.
  bool by_output = false;
  std::size_t offset = 0;

  [[nodiscard]] std::size_t rows() const { return by_output ? outputs : inputs; }
  [[nodiscard]] std::size_t columns() const { return by_output ? inputs : outputs; }
  [[nodiscard]] std::size_t bias_offset() const {
    return offset + (rows() * stride_for(columns()));
  }
  [[nodiscard]] std::size_t end() const { return bias_offset() + stride_for(outputs); }
  [[nodiscard]] std::size_t index(std::size_t output, std::size_t input) const {
    const std::size_t stride = stride_for(columns());
    return offset + (by_output ? (output * stride) + input : (input * stride) + output);
  }

  [[nodiscard]] Matrix weights(Buffer& flat) const {
    return {flat.data() + offset, rows(), columns(), stride_for(columns())};
  }
  [[nodiscard]] float* bias(Buffer& flat) const { return flat.data() + bias_offset(); }
};

std::vector<Layer> lay_out(const Mlp& mlp);
Buffer flatten(const Mlp& mlp, const std::vector<Layer>& layers);
Mlp unflatten(const Buffer& flat, const std::vector<Layer>& layers, bool dueling);

} // namespace qloom::fused
