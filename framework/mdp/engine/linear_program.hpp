#pragma once

#include "qloom/mdp/engine/system.hpp"

namespace qloom {
class Solver;
}

namespace qloom::mdp::engine {

/// The largest values that no choice undercuts, from a solver plugin. Throws if it finds no
/// optimum.
Guess solve_as_program(const System& system, const Vector& cost, Solver& solver);

} // namespace qloom::mdp::engine
