#include <qloom/sdk/checked_solver.hpp>
#include <qloom/sdk/plugin.hpp>

#include <CbcModel.hpp>
#include <ClpSolve.hpp>
#include <CoinError.hpp>
#include <CoinTime.hpp>
#include <OsiClpSolverInterface.hpp>

#include <algorithm>

namespace {

using namespace qloom;
using Status = Solution::Status;

constexpr double tolerance = CheckedSolver::tolerance;

double finite(double bound) { return std::clamp(bound, -COIN_DBL_MAX, COIN_DBL_MAX); }

/// COIN always minimises here, so a maximum's objective, bound and duals change sign.
double sign_of(const Program& program) { return program.maximize ? -1 : 1; }

CoinPackedMatrix matrix_of(const Program& program) {
  std::vector<CoinBigIndex> starts;
  std::vector<int> lengths;
  for (const Program::Row& row : program.rows) {
    starts.push_back(static_cast<CoinBigIndex>(row.first_term));
    lengths.push_back(static_cast<int>(row.end_term - row.first_term));
  }
  starts.push_back(static_cast<CoinBigIndex>(program.terms.size()));
  std::vector<int> columns;
  std::vector<double> coefficients;
  for (const Program::Term& term : program.terms) {
    columns.push_back(term.variable);
    coefficients.push_back(term.coefficient);
  }
  return {false,
          static_cast<int>(program.variables.size()),
          static_cast<int>(program.rows.size()),
          starts.back(),
          coefficients.data(),
          columns.data(),
          starts.data(),
          lengths.data()};
}

void load(const Program& program, OsiClpSolverInterface& clp) {
  std::vector<double> objective;
  std::vector<double> lower;
  std::vector<double> upper;
  std::vector<int> integers;
  for (const Program::Variable& variable : program.variables) {
    if (variable.integer) {
      integers.push_back(static_cast<int>(objective.size()));
    }
    objective.push_back(sign_of(program) * variable.objective);
    lower.push_back(finite(variable.lower));
    upper.push_back(finite(variable.upper));
  }
  std::vector<double> row_lower;
  std::vector<double> row_upper;
  for (const Program::Row& row : program.rows) {
    row_lower.push_back(finite(row.lower));
    row_upper.push_back(finite(row.upper));
  }
  clp.loadProblem(matrix_of(program), lower.data(), upper.data(), objective.data(),
                  row_lower.data(), row_upper.data());
  clp.setInteger(integers.data(), static_cast<int>(integers.size()));
}

Status solve_relaxation(ClpSimplex& simplex, const SolverLimits& limits, ClpSolve& options) {
  simplex.setPrimalTolerance(tolerance);
  simplex.setDualTolerance(tolerance);
  simplex.setMaximumWallSeconds(limits.time_limit);
  simplex.setMaximumIterations(limits.iteration_limit.value_or(COIN_INT_MAX));
  simplex.initialSolve(options);
  if (!simplex.isIterationLimitReached()) {
    // Scaling and presolve can leave errors above the tolerance, and call an unbounded program
    // infeasible. From the basis found, the program as given takes few further steps.
    simplex.scaling(0);
    simplex.primal();
  }
  if (simplex.isProvenOptimal()) {
    return Status::optimal;
  }
  if (simplex.isProvenPrimalInfeasible()) {
    return Status::infeasible;
  }
  if (simplex.isProvenDualInfeasible()) {
    return Status::unbounded;
  }
  return simplex.isIterationLimitReached() ? Status::limit : Status::failed;
}

/// Calls the search directly, because CBC's own driver keeps global state and takes SIGINT.
Claim branch_and_bound(const Program& program, OsiClpSolverInterface& clp,
                       const SolverLimits& limits, double seconds_left) {
  // The search would take a node whose LP was cut short for an infeasible one.
  clp.getModelPtr()->setMaximumWallSeconds(-1);
  clp.getModelPtr()->setMaximumIterations(COIN_INT_MAX);
  clp.setDblParam(OsiPrimalTolerance, tolerance);
  clp.setDblParam(OsiDualTolerance, tolerance);
  clp.setWarmStart(nullptr); // Takes the basis from the simplex.
  CbcModel search(clp);
  search.setLogLevel(0);
  // CBC would solve each integer point's LP anew, in up to 99% of the time. `verify` checks it.
  search.setSpecialOptions(search.specialOptions() | 4);
  search.setIntegerTolerance(tolerance);
  search.setCutoffIncrement(tolerance);
  search.setAllowableGap(limits.gap / 2);
  search.setAllowableFractionGap(limits.gap / 2);
  search.setUseElapsedTime(true);
  search.setMaximumSeconds(seconds_left);
  search.setMaximumNodes(limits.node_limit.value_or(COIN_INT_MAX));
  search.branchAndBound();

  Claim claim{.bound = sign_of(program) * search.getBestPossibleObjValue()};
  if (const double* best = search.bestSolution()) {
    claim.solution.values.assign(best, best + program.variables.size());
  }
  if (search.isNodeLimitReached() || search.isSecondsLimitReached()) {
    claim.solution.status = Status::limit;
  } else if (search.isProvenOptimal()) {
    claim.solution.status = Status::optimal;
  } else if (search.isProvenInfeasible()) {
    claim.solution.status = Status::infeasible;
  }
  return claim;
}

Claim solve_with_coin(const Program& program, const SolverLimits& limits) {
  const double started = CoinGetTimeOfDay();
  OsiClpSolverInterface clp;
  ClpSimplex& simplex = *clp.getModelPtr();
  clp.setLogLevel(0);
  clp.messageHandler()->setLogLevel(0);
  ClpSolve options;
  options.setSpecialOption(2, 1); // Leaves SIGINT to the host.
  clp.setSolveOptions(options);
  load(program, clp);

  const Status status = solve_relaxation(simplex, limits, options);
  if (status == Status::optimal && has_integers(program)) {
    const double spent = CoinGetTimeOfDay() - started;
    return branch_and_bound(program, clp, limits, std::max(0.0, limits.time_limit - spent));
  }
  Solution solution{.status = status};
  const double* values = simplex.primalColumnSolution();
  solution.values.assign(values, values + program.variables.size());
  for (std::size_t row = 0; row < program.rows.size(); ++row) {
    solution.duals.push_back(sign_of(program) * simplex.dualRowSolution()[row]);
  }
  return {solution};
}

class Cbc final : public CheckedSolver {
public:
  using Parameters = SolverLimits;
  using CheckedSolver::CheckedSolver;

private:
  Claim attempt(const Program& program, const SolverLimits& limits) override {
    try {
      return solve_with_coin(program, limits);
    } catch (const CoinError& error) { // Not a std::exception.
      throw std::runtime_error("CBC: " + error.message());
    }
  }
};

} // namespace

QLOOM_PLUGIN(Cbc, "cbc", "COIN-OR's simplex and branch and bound, for sparse LPs and MIPs")
