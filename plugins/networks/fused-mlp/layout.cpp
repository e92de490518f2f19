#include "layout.hpp"

#include <algorithm>

namespace qloom::fused {

std::vector<Layer> lay_out(const Mlp& mlp) {
  std::vector<Layer> layers;
  for (const Mlp::Layer& layer : mlp.layers) {
    layers.push_back({.inputs = layer.inputs,
                      .outputs = layer.outputs,
                      .by_output = !layers.empty() && &layer == &mlp.layers.back(),
                      .offset = layers.empty() ? 0 : layers.back().end()});
  }
  return layers;
}

Buffer flatten(const Mlp& mlp, const std::vector<Layer>& layers) {
  Buffer flat(layers.back().end());
  for (std::size_t i = 0; i < layers.size(); ++i) {
    const Layer& layer = layers[i];
    const float* weight = mlp.layers[i].weights.data();
    for (std::size_t output = 0; output < layer.outputs; ++output) {
      for (std::size_t input = 0; input < layer.inputs; ++input) {
        flat[layer.index(output, input)] = *weight++;
      }
    }
    std::ranges::copy(mlp.layers[i].bias, layer.bias(flat));
  }
  return flat;
}

Mlp unflatten(const Buffer& flat, const std::vector<Layer>& layers, bool dueling) {
  Mlp mlp{.dueling = dueling};
  for (const Layer& layer : layers) {
    Mlp::Layer& neutral = mlp.layers.emplace_back(layer.inputs, layer.outputs);
    for (std::size_t output = 0; output < layer.outputs; ++output) {
      for (std::size_t input = 0; input < layer.inputs; ++input) {
        neutral.weights.push_back(flat[layer.index(output, input)]);
      }
      neutral.bias.push_back(flat[layer.bias_offset() + output]);
    }
  }
  return mlp;
}

} // namespace qloom::fused
