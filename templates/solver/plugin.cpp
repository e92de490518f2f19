#include <qloom/sdk/plugin.hpp>
#include <qloom/sdk/solver.hpp>

#include <cmath>

using namespace qloom;

/// Scales each row so that its largest coefficient is 1, and hands the program to another solver.
/// To bring in a solver library, call it from `solve` in place of the child.
class MyPlugin final : public Solver {
public:
  struct Parameters {
    Child<Solver> solver{"cbc"};

    void declare(Declaration& parameter) {
      parameter("solver", solver, "Solves the scaled program");
    }
  };

  MyPlugin(const Parameters& parameters, Context& context)
      : solver_(context.child(parameters.solver)) {}

  Solution solve(const Program& program) override {
    Program scaled = program;
    std::vector<double> factors;
    for (Program::Row& row : scaled.rows) {
      factors.push_back(scale(row, scaled.terms));
    }
    Solution solution = solver_.solve(scaled);
    for (std::size_t row = 0; row < solution.duals.size(); ++row) {
      solution.duals[row] *= factors[row];
    }
    return solution;
  }

private:
  static double scale(Program::Row& row, std::vector<Program::Term>& terms) {
    double largest = 0;
    for (std::size_t term = row.first_term; term < row.end_term; ++term) {
      largest = std::max(largest, std::abs(terms[term].coefficient));
    }
    const double factor = largest > 0 ? 1 / largest : 1;
    for (std::size_t term = row.first_term; term < row.end_term; ++term) {
      terms[term].coefficient *= factor;
    }
    row.lower *= factor;
    row.upper *= factor;
    return factor;
  }

  Solver& solver_;
};

QLOOM_PLUGIN(MyPlugin, "my-plugin", "Scales a program's rows for another solver")
