#pragma once

#include "qloom/mdp/preference/product.hpp"
#include "qloom/sdk/analysis.hpp"

#include <vector>

namespace qloom::mdp::preference {

/// A policy that does not depend on time: the chance of each choice in its state.
using Chances = std::vector<double>;

/// An action for each state of the task's model, from a `policy` parameter: `random`, which draws
/// them, or what Inquiry::policy takes.
std::vector<Action> choose_policy(const Value& source, Inquiry& inquiry, Context& context);

/// Takes the action of the model's state. It is uniform where that is `no_action`.
Chances follow_policy(const Product& product, const std::vector<Action>& actions);

/// Follows `greedy` with chance `exploit`, and otherwise takes a uniform legal action.
Chances blend(const Model& model, Chances greedy, double exploit);

/// The model with one action that the policy leaves: the paper's matrix Δ(s'|s).
Model induced_chain(const Model& model, const Chances& chances);

/// That of uniform actions, which no other policy's chain exceeds in size.
inline Model random_walk(const Model& model) {
  return induced_chain(model, blend(model, Chances(model.action.size()), 0));
}

} // namespace qloom::mdp::preference
