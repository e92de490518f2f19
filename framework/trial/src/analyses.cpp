#include "qloom/trial/analyses.hpp"

#include "qloom/loader/memory.hpp"
#include "qloom/mdp/legend.hpp"
#include "qloom/mdp/policy_table.hpp"
#include "qloom/trial/times.hpp"

#include <fmt/format.h>

namespace qloom::trial {

void Analyses::run(bool with_learner) {
  std::vector<std::string> after_training;
  for (const Composition::KeyedAnalysis& keyed : composition_.analyses()) {
    // A controller that is made from the learned one is not there before training either.
    const Value& source = composition_.config()["analyses"][keyed.key]["policy"];
    const bool waits =
        keyed.analysis.needs_learner() ||
        (source.is_scalar() && std::ranges::count(after_training, source.as_text()) > 0);
    if (waits) {
      after_training.push_back(keyed.key);
    }
    if (waits != with_learner) {
      continue;
    }
    running_ = &keyed;
    noted_at_ = Times::wall_now();
    try {
      findings_.collect(
          folder_, keyed.key, [&](Output& output) { keyed.analysis.run(*this, output); },
          composition_.tree().find_capability<mdp::Legend>());
    } catch (const InputError&) {
      throw;
    } catch (const std::exception& error) {
      loader::throw_if_out_of_memory(error, "analyses." + keyed.key);
      throw std::runtime_error(fmt::format("in the analysis '{}': {}", keyed.key, error.what()));
    }
  }
}

Policy& Analyses::controller() {
  require_learner();
  return composition_.controller();
}

ActionValues& Analyses::values() {
  require_learner();
  return composition_.controller();
}

Controller& Analyses::controller(const Value& source) {
  if (source.is_nothing()) {
    return controller();
  }
  if (const auto found = offered_.find(source.as_text()); found != offered_.end()) {
    return *found->second;
  }
  if (Controller* stored = sources_.find(running_->key, source)) {
    return *stored;
  }
  const std::vector<std::string> keys = keys_of(offered_);
  source.fail(fmt::format("'{}' is neither a file ({}), nor the folder of a trial that has learned "
                          "a policy, nor an earlier analysis that gives one. {}",
                          source.as_text(), source.as_path(),
                          keys.empty() ? "Correct the path." : suggest(source.as_text(), keys)));
}

void Analyses::offer_controller(std::unique_ptr<Controller> controller) {
  offered_[running_->key] = std::move(controller);
}

std::optional<std::vector<Action>> Analyses::policy(const Value& source) {
  return mdp::tabulate(controller(source), composition_.environment());
}

void Analyses::offer_policy(std::vector<Action> actions) {
  offer_controller(std::make_unique<mdp::PolicyTable>(std::move(actions)));
}

std::vector<Episode> Analyses::rollouts(Controller& controller, const RolloutPlan& plan) {
  return composition_.simulate(controller, plan, "rollouts");
}

void Analyses::show_progress(const std::string& text) {
  constexpr double seconds_between = 10;
  if (note_ && Times::wall_now() >= noted_at_ + seconds_between) {
    noted_at_ = Times::wall_now();
    note_(fmt::format("{}: {}", running_->key, text));
  }
}

void Analyses::unmet(std::string reason) {
  unmet_.push_back(fmt::format("{}: {}", running_->key, reason));
}

void Analyses::require_learner() const {
  if (!running_->analysis.needs_learner()) {
    throw std::logic_error("it asks for the learner, though its needs_learner() is false");
  }
}

} // namespace qloom::trial
