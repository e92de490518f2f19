#include "falling_power.hpp"

#include <qloom/mdp/state_numbering.hpp>
#include <qloom/sdk/learner.hpp>
#include <qloom/sdk/plugin.hpp>
#include <qloom/sdk/warm_start.hpp>

#include <array>
#include <cmath>

namespace {

using namespace qloom;

constexpr std::size_t max_cells = 500'000'000;
constexpr double usual_visit_decay = 0.55;
/// Early steps stay large enough to carry rewards far, and late ones average the noise out.
constexpr Schedule usual_rate{.from = 1, .to = 0, .over = 1};
/// As how many visits a stored value counts, so that the first new sample does not replace it.
constexpr std::uint32_t stored_visits = 16;

/// Q-learning (Watkins, 1989), and double Q-learning (van Hasselt, 2010).
class TabularQ final : public Learner, public WarmStart {
public:
  static constexpr std::array needs{Need::discrete_states};

  struct Parameters {
    std::optional<double> discount;
    std::optional<Schedule> learning_rate;
    std::optional<double> visit_decay;
    std::optional<bool> kesten;
    std::optional<double> initial_value;
    bool is_double = false;

    void declare(Declaration& parameter) {
      parameter("discount", discount,
                "Weight of the next state's value; by default one that suits the goal")
          .within(0, 1)
          .formerly(0.99);
      parameter("learning_rate", learning_rate,
                "Step size. With visit_decay also unset, it is visits^-0.55 for each state and "
                "action, times the share of the budget that is left")
          .within(0, 1);
      parameter("visit_decay", visit_decay,
                "Multiplies the step size by visits^-visit_decay. Unset, it is 0 where "
                "learning_rate is given and 0.55 otherwise")
          .within(0, 1);
      parameter("kesten", kesten,
                "Count only the visits at which the error changes its sign; by default where "
                "learning_rate and visit_decay are unset")
          .formerly({});
      parameter("initial_value", initial_value,
                "Value of an action not yet tried; by default 0, or one that suits a goal that "
                "pays the learner")
          .within(-1e30, 1e30)
          .formerly(0.0);
      parameter("double", is_double, "Keep two tables, each judging the other's best action");
    }
  };

  TabularQ(const Parameters& parameters, Context& context)
      : discount_(parameters.discount.value_or(
            context.spaces().table_discount.value_or(context.spaces().discount))),
        rate_(parameters.learning_rate.value_or(parameters.visit_decay ? Schedule{1} : usual_rate)),
        visit_decay_(
            parameters.visit_decay.value_or(parameters.learning_rate ? 0 : usual_visit_decay)),
        counts_reversals_(
            parameters.kesten.value_or(!parameters.learning_rate && !parameters.visit_decay)),
        falling_(visit_decay_),
        initial_value_(parameters.initial_value.value_or(context.spaces().initial_value)),
        is_double_(parameters.is_double), actions_(context.spaces().actions),
        stride_(is_double_ ? 2 * actions_ : actions_), clock_(context.clock()),
        random_(context.random()), states_(context.spaces()), unvisited_(actions_, initial_value_),
        mean_(actions_), is_plain_(!is_double_ && context.spaces().key_bytes == 0) {
    if (states_.size() * stride_ > max_cells) {
      context.reject("plugin", too_many_cells());
    }
    grow();
  }

  std::span<const double> values(const Observation& observation) override {
    return is_plain_ && observation.index != no_state ? row(observation.index * stride_)
                                                      : find_values(observation);
  }

  void learn(const Transition& transition) override {
    if (!is_plain_) {
      find_and_learn(transition);
      return;
    }
    update((transition.from.index * stride_) + transition.action, transition,
           transition.terminated ? 0 : best_value(transition.to.index, transition.to.legal));
  }

  [[nodiscard]] double discount() const override { return discount_; }
  [[nodiscard]] std::int64_t updates() const override { return updates_; }

  void serialize(Archive& archive) override {
    archive(states_, values_, updates_);
    if (archive.scope() == Archive::Scope::everything) {
      archive(visits_);
    }
  }

  void start_from(Component& component, Correspondence& correspondence) override {
    auto& stored = static_cast<TabularQ&>(component);
    const auto take = [&](const Observation& here, const Observation& there) {
      const std::span<const double> learned = stored.values(there);
      const std::size_t first = states_.number(here) * stride_;
      grow();
      for (std::size_t cell = 0; cell < stride_; ++cell) {
        const Action action = correspondence.stored_action(cell % actions_);
        if (action == no_action) {
          continue;
        }
        values_[first + cell] = std::lerp(initial_value_, learned[action], correspondence.trust());
        if (correspondence.trust() == 1 && learned[action] != stored.initial_value_ &&
            !visits_.empty()) {
          visits_[first + cell] = stored_visits;
        }
      }
    };
    if (!correspondence.is_same()) {
      correspondence.for_each_state(take);
      return;
    }
    Observation visited;
    for (visited.index = 0; visited.index < stored.states_.size(); ++visited.index) {
      const std::span<const std::uint8_t> key = stored.states_.key(visited.index);
      visited.key.assign(key.begin(), key.end());
      take(visited, visited);
    }
  }

private:
  [[noreturn, gnu::noinline]] static void fail_infinite() {
    throw std::runtime_error("an action value is no longer a finite number");
  }

  static std::string too_many_cells() {
    return "the table would hold more than " + std::to_string(max_cells) +
           " values. Use the learner dqn";
  }

  [[nodiscard]] std::span<const double> row(std::size_t first) const {
    return {values_.data() + first, actions_};
  }

  [[gnu::noinline]] std::span<const double> find_values(const Observation& observation) {
    const State state = states_.find(observation);
    if (state == no_state) {
      return unvisited_;
    }
    const std::span<const double> first = row(state * stride_);
    if (!is_double_) {
      return first;
    }
    const std::span<const double> second = row((state * stride_) + actions_);
    for (std::size_t action = 0; action < actions_; ++action) {
      mean_[action] = (first[action] + second[action]) / 2;
    }
    return mean_;
  }

  [[gnu::noinline]] void find_and_learn(const Transition& transition) {
    const std::size_t learning = is_double_ && random_.chance(0.5) ? actions_ : 0;
    const std::size_t cell =
        (states_.number(transition.from) * stride_) + learning + transition.action;
    if (cell >= values_.size()) {
      grow();
    }
    update(cell, transition, transition.terminated ? 0 : value_after(transition.to, learning));
  }

  [[gnu::always_inline]] void update(std::size_t cell, const Transition& transition,
                                     double future) {
    const double target = transition.reward + transition.bonus + (discount_ * future);
    if (!std::isfinite(target)) {
      fail_infinite();
    }
    const double error = target - values_[cell];
    values_[cell] += step_size(cell, error) * error;
    ++updates_;
  }

  [[nodiscard]] double best_value(State state, std::span<const Action> legal) const {
    const std::span<const double> values = row(state * stride_);
    double best = values[legal.front()];
    for (const Action action : legal.subspan(1)) {
      best = std::max(best, values[action]);
    }
    return best;
  }

  /// The table that starts at `choosing` picks the action, and the other one, if any, values it.
  [[nodiscard]] double value_after(const Observation& next, std::size_t choosing) const {
    const State state = states_.find(next);
    if (state == no_state) {
      return initial_value_;
    }
    const std::size_t first = state * stride_;
    return is_double_ ? values_[first + actions_ - choosing +
                                greedy_action(row(first + choosing), next.legal)]
                      : best_value(state, next.legal);
  }

  [[gnu::always_inline]] double step_size(std::size_t cell, double error) {
    const double rate = rate_.from == rate_.to ? rate_.from : rate_.at(clock_);
    if (visits_.empty()) {
      return rate;
    }
    std::uint32_t& count = visits_[cell];
    if (!counts_reversals_) {
      count += count < UINT32_MAX ? 1 : 0;
      return rate * falling_(count);
    }
    // Kesten's rule (1958): errors of one sign are news and not noise, so they leave the step as it
    // is. The count is odd after an error below 0.
    count += static_cast<std::uint32_t>(error != 0 && (error < 0) != (count % 2 == 1));
    return rate * falling_(std::max(count, 1U));
  }

  void grow() {
    const std::size_t cells = states_.size() * stride_;
    if (cells > max_cells) {
      throw std::runtime_error(too_many_cells());
    }
    values_.resize(cells, initial_value_);
    visits_.resize(visit_decay_ == 0 ? 0 : cells);
  }

  double discount_;
  Schedule rate_;
  double visit_decay_;
  bool counts_reversals_;
  FallingPower falling_;
  double initial_value_;
  bool is_double_;
  std::size_t actions_;
  std::size_t stride_; ///< A state's row of the first table, then its row of the second.
  const Clock& clock_;
  Random& random_;
  mdp::StateNumbering states_;
  std::vector<double> values_;
  std::vector<std::uint32_t> visits_;
  std::int64_t updates_ = 0;
  std::vector<double> unvisited_;
  std::vector<double> mean_;
  bool is_plain_; ///< One table of listed states, whose step calls no other function.
};

} // namespace

QLOOM_PLUGIN(TabularQ, "tabular-q", "Q-learning in a table of the listed or the visited states")
