#pragma once

#include <qloom/mdp/model.hpp>

namespace qloom::pfsm {

/// A seeded random machine, from a map of the settings in docs/models.md. Its first state has the
/// label `goal`, can be held, and can be reached from every state that is not a trap.
mdp::Model random_model(const Value& settings);

} // namespace qloom::pfsm
