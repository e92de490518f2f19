#include "qloom/report/early_check.hpp"

#include "qloom/report/measures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace qloom::report {
namespace {

/// The names that a setting can take: the host's own, and any that start with a plugin's path.
struct Possible {
  std::vector<std::string> names;
  std::set<std::string> prefixes;
};

Possible possible_curves() {
  return {{"evaluation.mean_return", "evaluation.mean_steps", "evaluation.value", "evaluation.gap"},
          {"training."}};
}

Possible possible_training_results() {
  Possible possible{possible_curves().names, {"environment.", "learner.", "exploration."}};
  possible.names.insert(possible.names.end(),
                        {"evaluation.optimal_value", "steps", "episodes", "updates",
                         "train_seconds", "train_cpu_seconds", std::string(area_metric),
                         std::string(threshold_metric)});
  return possible;
}

bool allows(const Possible& possible, const std::string& name) {
  return std::ranges::count(possible.names, name) > 0 ||
         std::ranges::any_of(possible.prefixes,
                             [&](const std::string& prefix) { return name.starts_with(prefix); });
}

std::vector<std::string> listed(const Possible& possible, const std::string& after_a_prefix) {
  std::vector<std::string> names = possible.names;
  for (const std::string& prefix : possible.prefixes) {
    names.push_back(prefix + after_a_prefix);
  }
  return names;
}

void check(const Value& setting, const Possible& possible) {
  if (setting.is_nothing() || allows(possible, setting.as_text())) {
    return;
  }
  const std::string& name = setting.as_text();
  const std::size_t dot = name.rfind('.');
  const std::string guess =
      suggest(name, listed(possible, dot == std::string::npos ? "NAME" : name.substr(dot + 1)));
  setting.fail(fmt::format("report.{}: no trial will have '{}'. {}", setting.key(), name,
                           guess.ends_with('?') ? guess : suggest(name, listed(possible, "NAME"))));
}

} // namespace

void check_before_training(const Value& settings, const std::vector<const Value*>& configs) {
  const bool has_learner = std::ranges::any_of(
      configs, [](const Value* config) { return !(*config)["learner"].is_nothing(); });
  const Value& metric = settings["metric"];
  Possible results = possible_training_results();
  if (!has_learner) {
    if (!metric.is_nothing() && allows(results, metric.as_text())) {
      metric.fail(fmt::format("report.metric: '{}' needs a learner. Add one, or name a result "
                              "such as analyses.KEY.value.",
                              metric.as_text()));
    }
    results = {};
  }
  for (const Value* config : configs) {
    for (const Value& analysis : (*config)["analyses"].items()) {
      results.prefixes.insert(fmt::format("analyses.{}.", analysis.key()));
    }
  }
  check(metric, results);
  check(settings["curve"], possible_curves());
  if (!metric.is_nothing() && metric.as_text() == threshold_metric &&
      settings["threshold"].is_nothing()) {
    metric.fail("report.metric: steps_to_threshold needs a value for report.threshold.");
  }
}

} // namespace qloom::report
