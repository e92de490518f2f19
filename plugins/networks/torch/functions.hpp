#pragma once

#include <qloom/sdk/network.hpp>

#include <ATen/TensorOperators.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/one_hot.h>
#include <torch/csrc/jit/api/module.h>
#include <torch/csrc/jit/runtime/graph_executor.h>
#include <torch/csrc/jit/serialization/import.h>

// What the torch network can compute. These live in a header so that LibTorch is compiled once.
namespace qloom::autograd {

inline at::Tensor to_tensor(std::span<const float> numbers, at::IntArrayRef shape,
                            at::Device device) {
  return at::from_blob(const_cast<float*>(numbers.data()), shape, at::kFloat)
      .to(device, at::kFloat, /*non_blocking=*/false, /*copy=*/true);
}

class Function {
public:
  virtual ~Function() = default;
  /// Takes a vector of indices where input is one-hot, and else a matrix of features.
  virtual at::Tensor operator()(const at::Tensor& input) = 0;
  /// Handles on the tensors that training changes.
  [[nodiscard]] virtual std::vector<at::Tensor> parameters() const = 0;
};

class Perceptron final : public Function {
public:
  Perceptron(const Mlp& mlp, at::Device device) : dueling_(mlp.dueling) {
    for (const Mlp::Layer& layer : mlp.layers) {
      const auto inputs = static_cast<std::int64_t>(layer.inputs);
      const auto outputs = static_cast<std::int64_t>(layer.outputs);
      parameters_.push_back(to_tensor(layer.weights, {outputs, inputs}, device).requires_grad_());
      parameters_.push_back(to_tensor(layer.bias, {outputs}, device).requires_grad_());
    }
  }

  at::Tensor operator()(const at::Tensor& input) override {
    at::Tensor signals = input.is_floating_point()
                             ? at::linear(input, parameters_[0], parameters_[1])
                             : parameters_[0].index_select(1, input).t() + parameters_[1];
    for (std::size_t i = 2; i < parameters_.size(); i += 2) {
      signals = at::linear(signals.relu(), parameters_[i], parameters_[i + 1]);
    }
    if (!dueling_) {
      return signals;
    }
    const at::Tensor advantages = signals.slice(1, 0, -1);
    return signals.slice(1, -1) + advantages - advantages.mean(1, /*keepdim=*/true);
  }

  [[nodiscard]] std::vector<at::Tensor> parameters() const override { return parameters_; }

  /// `flat` has one number for each of the parameters', in their order.
  [[nodiscard]] Mlp unflatten(const at::Tensor& flat) const {
    const at::Tensor numbers = flat.cpu();
    const float* next = numbers.const_data_ptr<float>();
    const auto take = [&](std::size_t count) {
      next += count;
      return std::vector<float>(next - count, next);
    };
    Mlp mlp{.dueling = dueling_};
    for (std::size_t i = 0; i < parameters_.size(); i += 2) {
      const auto outputs = static_cast<std::size_t>(parameters_[i].size(0));
      const auto inputs = static_cast<std::size_t>(parameters_[i].size(1));
      mlp.layers.push_back({inputs, outputs, take(inputs * outputs), take(outputs)});
    }
    return mlp;
  }

private:
  bool dueling_;
  std::vector<at::Tensor> parameters_; ///< Each layer's weights, then its bias.
};

/// A user's TorchScript module. It stays in evaluation mode, so that rows do not affect each other.
class Script final : public Function {
public:
  Script(const std::string& path, std::size_t inputs, at::Device device)
      : inputs_(static_cast<std::int64_t>(inputs)), module_(torch::jit::load(path, device)) {
    module_.eval();
  }

  at::Tensor operator()(const at::Tensor& input) override {
    // The optimiser would rewrite the graph after a few calls, and a resumed run would differ.
    const torch::jit::GraphOptimizerEnabledGuard optimising(false);
    const at::Tensor features =
        input.is_floating_point() ? input : at::one_hot(input, inputs_).to(at::kFloat);
    return module_.forward({features}).toTensor();
  }

  [[nodiscard]] std::vector<at::Tensor> parameters() const override {
    std::vector<at::Tensor> trained;
    for (const at::Tensor& parameter : module_.parameters()) {
      const auto is_tied = [&](const at::Tensor& other) { return other.is_same(parameter); };
      if (parameter.requires_grad() && std::ranges::none_of(trained, is_tied)) {
        trained.push_back(parameter);
      }
    }
    return trained;
  }

  void save(const std::string& path) const { module_.save(path); }

private:
  std::int64_t inputs_;
  torch::jit::Module module_;
};

} // namespace qloom::autograd
