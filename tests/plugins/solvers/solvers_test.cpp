#include "support/rig.hpp"

#include <qloom/sdk/checked_solver.hpp>

#include <doctest/doctest.h>

#include <array>
#include <csignal>
#include <thread>

namespace {

using namespace qloom;
using Status = Solution::Status;
constexpr double infinity = Program::infinity;

template <class Check> void with_each_solver(const std::string& settings, Check check) {
  for (const std::string name : {"cbc", "highs"}) {
    CAPTURE(name);
    test::Rig rig(Spaces{.actions = 1});
    check(rig.build<Solver>("{plugin: " + name + settings + "}"));
  }
}

/// Hillier and Lieberman's Wyndor Glass problem: 36 at (2, 6), with shadow prices 0, 1.5 and 1.
Program wyndor() {
  Program program{.maximize = true, .variables = {{.objective = 3}, {.objective = 5}}};
  program.add_row(-infinity, 4, {{0, 1}});
  program.add_row(-infinity, 12, {{1, 2}});
  program.add_row(-infinity, 18, {{0, 3}, {1, 2}});
  return program;
}

Program knapsack(std::uint64_t seed, int items, int rows) {
  Random random(seed);
  Program program{.maximize = true};
  for (int item = 0; item < items; ++item) {
    program.add_variable({.objective = random.uniform(10, 11), .upper = 1, .integer = true});
  }
  for (int row = 0; row < rows; ++row) {
    std::vector<Program::Term> weights;
    for (int item = 0; item < items; ++item) {
      weights.push_back({item, random.uniform(1, 9)});
    }
    program.add_row(-infinity, 2.0 * items, weights);
  }
  return program;
}

double best_by_enumeration(const Program& program) {
  double best = 0;
  for (unsigned taken = 0; taken < 1U << program.variables.size(); ++taken) {
    bool fits = true;
    for (const Program::Row& row : program.rows) {
      double weight = 0;
      for (std::size_t i = row.first_term; i < row.end_term; ++i) {
        weight += ((taken >> program.terms[i].variable) & 1U) * program.terms[i].coefficient;
      }
      fits = fits && weight <= row.upper;
    }
    double worth = 0;
    for (std::size_t item = 0; item < program.variables.size(); ++item) {
      worth += ((taken >> item) & 1U) * program.variables[item].objective;
    }
    best = fits ? std::max(best, worth) : best;
  }
  return best;
}

volatile std::sig_atomic_t interrupted = 0;

} // namespace

TEST_CASE("an LP gives its point and its duals, as a maximum and as a minimum") {
  with_each_solver("", [](Solver& solver) {
    for (const double sign : {1.0, -1.0}) {
      Program program = wyndor();
      program.maximize = sign > 0;
      program.variables = {{.objective = 3 * sign}, {.objective = 5 * sign}};
      const Solution solution = solver.solve(program);
      REQUIRE(solution.status == Status::optimal);
      CHECK(solution.objective == doctest::Approx(36 * sign));
      CHECK(solution.values[0] == doctest::Approx(2));
      CHECK(solution.duals[0] == doctest::Approx(0));
      CHECK(solution.duals[1] == doctest::Approx(1.5 * sign));
      CHECK(solution.duals[2] == doctest::Approx(sign));
    }
  });
}

TEST_CASE("programs with no optimum are told apart") {
  with_each_solver("", [](Solver& solver) {
    Program program = wyndor();
    program.add_row(9, infinity, {{0, 1}, {1, 1}});
    CHECK(solver.solve(program).status == Status::infeasible);

    for (const bool integer : {false, true}) {
      program = {.maximize = true, .variables = {{.objective = 1, .integer = integer}, {}}};
      program.add_row(-infinity, 1, {{0, 1}, {1, -1}});
      CHECK(solver.solve(program).status == Status::unbounded);
    }

    program = {.variables = {{.upper = 5, .integer = true}}};
    program.add_row(3, 3, {{0, 2}});
    CHECK(solver.solve(program).status == Status::infeasible);
  });
}

TEST_CASE("programs with no rows or no variables are solved") {
  with_each_solver("", [](Solver& solver) {
    CHECK(solver.solve({}).status == Status::optimal);
    const Solution solution = solver.solve({.variables = {{.objective = 2, .lower = -3}}});
    CHECK(solution.status == Status::optimal);
    CHECK(solution.objective == -6);
  });
}

TEST_CASE("a MIP's optimum is that of enumeration, and repeats after other programs") {
  with_each_solver("", [](Solver& solver) {
    const Solution first = solver.solve(knapsack(0, 10, 2));
    for (std::uint64_t seed = 0; seed < 8; ++seed) {
      const Program program = knapsack(seed, 10, 2);
      CHECK(require_optimal(solver.solve(program)).objective ==
            doctest::Approx(best_by_enumeration(program)).epsilon(1e-9));
    }
    CHECK(solver.solve(knapsack(0, 10, 2)).values == first.values);
  });
}

TEST_CASE("a solver that stops at a limit is never called optimal") {
  for (const char* limit : {", node_limit: 1", ", time_limit: 0.01"}) {
    with_each_solver(limit, [](Solver& solver) {
      const Solution solution = solver.solve(knapsack(1, 60, 12));
      CHECK(solution.status == Status::limit);
      CHECK_THROWS_WITH(require_optimal(solution), doctest::Contains("stopped at a limit"));
    });
  }
  with_each_solver(", iteration_limit: 1", [](Solver& solver) {
    Program program = knapsack(1, 60, 12);
    for (Program::Variable& variable : program.variables) {
      variable.integer = false;
    }
    CHECK(solver.solve(program).status == Status::limit);
  });
}

TEST_CASE("a program that is too large or malformed is refused") {
  with_each_solver(", max_size: 8", [](Solver& solver) {
    CHECK_THROWS_WITH_AS(solver.solve(wyndor()), doctest::Contains("too large"), InputError);
    Program program{.variables = {{}}};
    program.add_row(0, 1, {{1, 1}});
    CHECK_THROWS_AS(solver.solve(program), std::invalid_argument);
  });
}

TEST_CASE("a backend's claim of an optimum is checked") {
  const auto judged = [](const Program& program, const std::vector<double>& values,
                         const std::vector<double>& duals, double bound) {
    return verify(program, {{Status::optimal, 0, values, duals}, bound}, 1e-7).status;
  };
  Program program = wyndor();
  CHECK(judged(program, {2, 6}, {0, 1.5, 1}, 0) == Status::optimal);
  CHECK(judged(program, {7, 3}, {0, 1.5, 1}, 0) == Status::failed); // 36, past a row
  CHECK(judged(program, {4, 3}, {0, 1.5, 1}, 0) == Status::failed); // feasible, but 27
  CHECK(judged(program, {4, 3}, {0, 0, 1.5}, 0) == Status::failed); // these duals prove nothing
  program.variables[0].integer = true;
  CHECK(judged(program, {2, 6}, {}, 36) == Status::optimal);
  CHECK(judged(program, {2, 6}, {}, 36.1) == Status::failed);
  CHECK(judged(program, {1.5, 6}, {}, 36) == Status::failed);
}

TEST_CASE("eight solves at once are all right, and leave Ctrl-C alone") {
  for (const std::string name : {"cbc", "highs"}) {
    interrupted = 0;
    const auto previous = std::signal(SIGINT, [](int) { interrupted = 1; });
    test::Rig rig(Spaces{.actions = 1});
    std::array<Solver*, 8> solvers{};
    std::array<Solution, 8> solutions;
    for (std::size_t i = 0; i < solvers.size(); ++i) {
      solvers[i] = &rig.build<Solver>(name, "solver" + std::to_string(i));
    }
    {
      std::vector<std::jthread> threads;
      for (std::size_t i = 0; i < solvers.size(); ++i) {
        threads.emplace_back([&, i] { solutions[i] = solvers[i]->solve(knapsack(i, 12, 3)); });
      }
    }
    for (std::size_t i = 0; i < solvers.size(); ++i) {
      CHECK(solutions[i].status == Status::optimal);
      CHECK(solutions[i].objective == doctest::Approx(best_by_enumeration(knapsack(i, 12, 3))));
    }
    std::raise(SIGINT);
    CHECK(interrupted == 1);
    std::signal(SIGINT, previous);
  }
}
