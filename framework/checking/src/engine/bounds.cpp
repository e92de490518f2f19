#include "engine/bounds.hpp"

#include "engine/lowering.hpp"

#include <algorithm>
#include <utility>

// All but one of the proofs here rest on two facts. A vector that no choice undercuts lies below
// the solution, and one that a plan's choices never exceed lies above that plan's values.
namespace qloom::checking::engine {
namespace {

constexpr double round_up = 1 + (4 * epsilon);
/// No smaller share of a value is worth solving for.
constexpr double finest_share = 0x1p-70;

/// The costs under which the solution is what `x` lacks. They are small, so that solving for them
/// gains digits that `x` itself could not hold.
Costs costs_left(const System& system, const Costs& costs, const Vector& x) {
  Costs left{Vector(system.choice_count()), Vector(system.choice_count())};
  for (const Node node : system.nodes()) {
    for (const Choice choice : system.choices(node)) {
      const Sum excess = system.excess(node, choice, costs, x);
      left.amount[choice] = excess.value;
      left.error[choice] = excess.slack;
    }
  }
  return left;
}

Vector moved(Vector x, double multiple, const Vector& distance) {
  for (std::size_t node = 0; node < x.size(); ++node) {
    x[node] += multiple * distance[node];
  }
  return x;
}

/// Where costs are never positive, a constant lies below the solution, as probabilities lie below
/// 1. Nodes within a small share of it need no other lower bound, so their rival choices, which
/// can often linger for ages, are left out of a proof. In return all values are lowered by that
/// share, which keeps them below the solution.
struct Floor {
  double share = 0;
  double level = -infinity;

  [[nodiscard]] bool excuses(const Guess& guess, Node node, Choice choice) const {
    return choice != guess.plan[node] && guess.value[node] * (1 + share) <= level;
  }
};

/// How far a choice's equation may be from holding: either way if planned, else downward.
double violation(const System& system, const Costs& costs, const Guess& guess, Node node,
                 Choice choice) {
  const Sum excess = system.excess(node, choice, costs, guess.value);
  return excess.slack + (choice == guess.plan[node] ? std::abs(excess.value) : -excess.value);
}

/// The least multiple of `shape` that, taken from and added to the guess, gives proved bounds;
/// or infinity. A choice's violation must be made up for by how far the shape falls along it.
double fit(const System& system, const Costs& costs, const Guess& guess, const Vector& shape,
           const Floor& floor) {
  double least = 0;
  double most = infinity;
  for (const Node node : system.nodes()) {
    for (const Choice choice : system.choices(node)) {
      if (floor.excuses(guess, node, choice)) {
        continue;
      }
      const double needed = violation(system, costs, guess, node, choice);
      const Sum rise = system.excess(node, choice, 0.0, shape);
      const double fall = -rise.value - rise.slack;
      if (std::isnan(needed + fall) || (fall <= 0 && needed > 0)) {
        return infinity;
      }
      if (fall > 0) {
        const double no_underflow = needed > 0 ? std::numeric_limits<double>::min() : 0;
        least = std::max({least, round_up * needed / fall, no_underflow});
      } else if (fall < 0) {
        most = std::min(most, needed / fall / round_up);
      }
    }
  }
  return least <= most ? least : infinity;
}

class Prover {
public:
  Prover(Iteration& iteration, const Costs& costs, const Aim& aim)
      : iteration_(iteration), direct_(iteration.direct()), system_(iteration.system()),
        costs_(costs), aim_(aim),
        budget_((4 * iteration.work()) + (256.0 * system_.next.size()) + 0x1p20) {
    const auto [lowest, highest] = std::minmax_element(costs.amount.begin(), costs.amount.end());
    has_one_sign_ = *lowest >= 0 || *highest <= 0;
  }

  Enclosure run(Guess guess) {
    if (std::ranges::count(costs_.error, infinity) > 0) {
      return unproved(std::move(guess));
    }
    Enclosure best = prove(std::move(guess));
    // Iteration may have stalled while seeming to settle, which only elimination can mend.
    if (!is_tight(best, aim_.acceptable) && direct_.insist_on_factors(best.guess.plan) &&
        !direct_.is_deep(best.guess.plan)) {
      Guess again = best.guess;
      iteration_.solve(costs_.amount, {}, {64 * iteration_.work()}, again);
      keep_tighter(best, prove(std::move(again)));
    }
    best.width = width(best);
    return best;
  }

private:
  /// Tries the cheapest proofs first.
  Enclosure prove(Guess guess) {
    Enclosure best = unproved(std::move(guess));
    const bool has_shape = fit_plain_shapes(costs_, best.guess, best);
    if (!is_tight(best, aim_.relative)) {
      trust_elimination(best);
    }
    if (!has_shape && is_countless(costs_.amount, best.guess)) {
      return best;
    }
    // A margin far above rounding lets a rougher shape fit, which takes fewer sweeps.
    const double margin_share = std::max(0x1p-14 * aim_.relative, finest_share);
    if (!has_shape && !is_tight(best, aim_.relative) &&
        !fit_solved_shape(costs_, best.guess, find_floor(best.guess), margin_share, best) &&
        system_.has_choices()) {
      // Some plan can linger for ages at almost no cost.
      const Vector room = find_room(best.guess);
      bound_above(moved(best.guess.value, 1, room), best);
      settle_below(room, best);
      if (!is_tight(best, aim_.acceptable)) {
        hasten_plan(best);
      }
      if (is_tight(best, aim_.acceptable)) {
        return best;
      }
    }
    for (int pass = 0; pass < 2 && !is_tight(best, aim_.relative); ++pass) {
      if (!keep_tighter(best, refine(best.guess))) {
        break;
      }
    }
    return best;
  }

  bool keep_tighter(Enclosure& best, Enclosure other) const {
    const bool is_tighter = width(other) < std::min(width(best), 1.0);
    if (is_tighter) {
      best = std::move(other);
    }
    return is_tighter;
  }

  [[nodiscard]] Enclosure unproved(Guess guess) const {
    return {std::move(guess), Vector(system_.size(), infinity), Vector(system_.size(), infinity)};
  }

  /// Where costs have both signs, values can cancel, so errors count against the largest.
  [[nodiscard]] double width(const Enclosure& bounds) const {
    const Vector& x = bounds.guess.value;
    const double largest = largest_magnitude(x);
    double widest = 0;
    for (const Node node : system_.nodes()) {
      const double scale = negligible + (has_one_sign_ ? std::abs(x[node]) : largest);
      const double inherited =
          has_one_sign_ ? aim_.inherited_relative * scale : aim_.inherited_absolute;
      const double error = std::max(bounds.below[node], bounds.above[node]);
      if (!std::isfinite(error) || !std::isfinite(x[node])) {
        return infinity;
      }
      widest = error > inherited ? std::max(widest, (error - inherited) / scale) : widest;
    }
    return widest;
  }
  [[nodiscard]] bool is_tight(const Enclosure& bounds, double relative) const {
    return width(bounds) <= relative;
  }

  bool tighten(const Costs& costs, const Guess& guess, const Vector& shape, const Floor& floor,
               Enclosure& bounds) const {
    const double multiple = fit(system_, costs, guess, shape, floor);
    if (multiple == infinity) {
      return false;
    }
    for (const Node node : system_.nodes()) {
      // The last term is the rounding of a value to which a correction was added.
      const double error = (multiple > 0 && shape[node] != 0 ? underflow : 0) +
                           (round_up * multiple * std::abs(shape[node])) +
                           (epsilon * std::abs(bounds.guess.value[node]));
      const double lowered = round_up * floor.share * (std::abs(guess.value[node]) + error);
      bounds.below[node] = std::min(bounds.below[node], error + lowered);
      bounds.above[node] = std::min(bounds.above[node], error);
    }
    return true;
  }

  /// The values themselves fit where every step costs, and a constant where every step can exit.
  bool fit_plain_shapes(const Costs& costs, const Guess& guess, Enclosure& bounds) const {
    Vector shape = bounds.guess.value;
    for (double& height : shape) {
      height = std::abs(height);
    }
    const bool fits = tighten(costs, guess, shape, {}, bounds);
    if (fits && is_tight(bounds, aim_.relative)) {
      return true;
    }
    std::fill(shape.begin(), shape.end() - 1, 1);
    return tighten(costs, guess, shape, {}, bounds) || fits;
  }

  [[nodiscard]] Floor find_floor(const Guess& guess) const {
    Floor floor{aim_.relative / 2, 0};
    for (Choice choice = 0; choice < system_.choice_count(); ++choice) {
      const double least = costs_.amount[choice] - costs_.error_of(choice);
      if (least > 0) {
        return {};
      }
      floor.level =
          least < 0 ? std::min(floor.level, least / system_.exit_probability(choice)) : floor.level;
    }
    floor.level *= 1 + (2 * system_.roundings * epsilon);
    const double lowest = *std::min_element(guess.value.begin(), guess.value.end());
    return lowest * (1 + floor.share) <= floor.level ? floor : Floor{};
  }

  /// Solves for the largest sum of violations along the way to the exit, which is a shape that
  /// fits. Each step adds a margin, to leave room for the error of that solution.
  bool fit_solved_shape(const Costs& costs, const Guess& guess, const Floor& floor,
                        double margin_share, Enclosure& bounds) {
    Vector gain(system_.choice_count());
    Vector tolerance(system_.size());
    for (const Node node : system_.nodes()) {
      const Choice planned_choice = guess.plan[node];
      const Sum own =
          system_.excess(node, planned_choice, costs.amount[planned_choice], guess.value);
      const double margin = std::abs(own.value) + own.slack + (4 * underflow) +
                            (margin_share * std::abs(bounds.guess.value[node]));
      tolerance[node] = margin / 4;
      for (const Choice choice : system_.choices(node)) {
        gain[choice] = floor.excuses(guess, node, choice)
                           ? -floor.level
                           : -margin - violation(system_, costs, guess, node, choice);
      }
    }
    Guess shape{Vector(system_.size() + 1), guess.plan};
    const double useless = 0x1p-10 * largest_magnitude(bounds.guess.value);
    if (!iteration_.solve(gain, tolerance, {budget_ / 2, useless}, shape)) {
      return false;
    }
    for (double& height : shape.value) {
      height = std::abs(height);
    }
    return tighten(costs, guess, shape.value, floor, bounds);
  }

  Enclosure refine(const Guess& rough) {
    const Costs left = costs_left(system_, costs_, rough.value);
    Vector tolerance(system_.size());
    for (const Node node : system_.nodes()) {
      const Choice choice = rough.plan[node];
      tolerance[node] = underflow + (finest_share * std::abs(rough.value[node])) +
                        system_.excess(node, choice, costs_.amount[choice], rough.value).slack;
    }
    Guess correction{Vector(system_.size() + 1), rough.plan};
    iteration_.solve(left.amount, tolerance, {budget_, largest_magnitude(rough.value)}, correction);
    Enclosure refined = unproved({rough.value, correction.plan});
    for (const Node node : system_.nodes()) {
      refined.guess.value[node] += correction.value[node];
    }
    fit_plain_shapes(left, correction, refined);
    if (!is_tight(refined, aim_.relative)) {
      fit_solved_shape(left, correction, {}, finest_share, refined);
    }
    return refined;
  }

  /// Elimination's own error bound holds however ill-conditioned the plan is. It bounds the
  /// solution from below too if every other choice is surely no better.
  void trust_elimination(Enclosure& bounds) {
    const Plan& plan = bounds.guess.plan;
    const Elimination* factors = direct_.factors(plan);
    if (factors == nullptr) {
      return;
    }
    Vector cost = planned(costs_.amount, plan);
    const Vector error = factors->errors(cost, planned(costs_.error, plan));
    if (error.empty()) {
      return;
    }
    const Vector x = factors->solve(std::move(cost));
    const bool is_optimal = has_no_rival(plan, x, error);
    for (const Node node : system_.nodes()) {
      const double total = round_up * (error[node] + std::abs(x[node] - bounds.guess.value[node]));
      bounds.above[node] = std::min(bounds.above[node], total);
      bounds.below[node] = std::min(bounds.below[node], is_optimal ? total : infinity);
    }
  }

  [[nodiscard]] bool has_no_rival(const Plan& plan, const Vector& x, const Vector& error) const {
    for (const Node node : system_.nodes()) {
      for (const Choice choice : system_.choices(node)) {
        const Sum excess = system_.excess(node, choice, costs_, x);
        const Sum spread = system_.excess(node, choice, 2 * error[node], error);
        if (choice != plan[node] &&
            !(excess.value >= round_up * (excess.slack + spread.value + spread.slack))) {
          return false;
        }
      }
    }
    return true;
  }

  /// Solves again with a tiny toll on each step. That gives a plan which does not linger for
  /// nothing, and values which that plan's choices, without the toll, never exceed.
  void hasten_plan(Enclosure& bounds) {
    Vector cost = costs_.amount;
    for (const Node node : system_.nodes()) {
      const double toll = (0x1p-44 * std::abs(bounds.guess.value[node])) + (4 * underflow);
      for (const Choice choice : system_.choices(node)) {
        cost[choice] += toll + (2 * system_.excess(node, choice, 0.0, bounds.guess.value).slack) +
                        costs_.error_of(choice);
      }
    }
    Guess high = first_guess(system_, cost);
    iteration_.solve(cost, {}, {budget_}, high);
    Enclosure hastened{
        {bounds.guess.value, high.plan}, bounds.below, Vector(system_.size(), infinity)};
    if (bound_above(high.value, hastened)) {
      keep_tighter(bounds, std::move(hastened));
    }
  }

  /// Takes `high` as a bound on the plan's values, if its choices never exceed that.
  bool bound_above(const Vector& high, Enclosure& bounds) const {
    for (const Node node : system_.nodes()) {
      const Sum excess = system_.excess(node, bounds.guess.plan[node], costs_, high);
      if (!(excess.value <= -excess.slack)) {
        return false;
      }
    }
    for (const Node node : system_.nodes()) {
      const double error = round_up * std::max(high[node] - bounds.guess.value[node], 0.0);
      bounds.above[node] = std::min(bounds.above[node], error);
    }
    return true;
  }

  /// How far to move the values so that each planned choice has some room; 0 where that is unknown
  /// or far. A small change then dies out nearby, whereas without room every node would follow it,
  /// one rounding at a time.
  Vector find_room(const Guess& guess) {
    Vector room(guess.value.size());
    for (const Node node : system_.nodes()) {
      const Sum own = system_.excess(node, guess.plan[node], costs_, guess.value);
      room[node] = std::abs(own.value) + (2 * own.slack) +
                   (1.25 * epsilon * std::abs(guess.value[node])) + (4 * underflow);
    }
    room = direct_.solve(guess.plan, room);
    if (room.empty() || !(width({guess, room, room}) <= aim_.acceptable / 4)) {
      room.assign(guess.value.size(), 0);
    }
    return room;
  }

  /// Lowering can creep for long where choices nearly tie. More room often levels that region, so
  /// short tries with ever more come before the long one.
  void settle_below(const Vector& room, Enclosure& bounds) const {
    const Guess& guess = bounds.guess;
    const auto settles = [&](double multiple, double sweeps) {
      Vector low = moved(guess.value, -multiple, room);
      fill_basins(system_, costs_, guess.plan, low);
      if (!lower_until_proved(system_, costs_, sweeps, low)) {
        return false;
      }
      for (const Node node : system_.nodes()) {
        const double error = round_up * std::max(guess.value[node] - low[node], 0.0);
        bounds.below[node] = std::min(bounds.below[node], error);
      }
      return true;
    };
    const double least = width({guess, room, room});
    for (int multiple = 1; multiple < 1000 && least > 0 && multiple * least <= aim_.acceptable / 2;
         multiple *= 3) {
      if (settles(multiple, 6 + (0x1p17 / system_.size()))) {
        return;
      }
    }
    settles(1, std::max(budget_ / static_cast<double>(system_.next.size()),
                        direct_.is_thin(guess.plan) ? 0 : 0x1p12));
  }

  Iteration& iteration_;
  DirectSolver& direct_;
  const System& system_;
  const Costs& costs_;
  const Aim& aim_;
  double budget_; ///< For each further solution.
  bool has_one_sign_ = false;
};

} // namespace

Enclosure enclose(Iteration& iteration, const Costs& costs, Guess guess, const Aim& aim) {
  return Prover(iteration, costs, aim).run(std::move(guess));
}

} // namespace qloom::checking::engine
