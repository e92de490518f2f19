#include "qloom/report/measures.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace qloom::report {
namespace {

const std::string default_metric = "evaluation.mean_return";

std::string_view last_part(std::string_view path) { return path.substr(path.rfind('.') + 1); }

bool has_word(std::string_view name, std::string_view word) {
  while (!name.empty()) {
    const std::size_t end = std::min(name.find_first_of("_-"), name.size());
    if (name.substr(0, end) == word) {
      return true;
    }
    name.remove_prefix(std::min(end + 1, name.size()));
  }
  return false;
}

bool names_a_cost(std::string_view path) {
  const std::string_view name = last_part(path);
  const auto words = {"steps", "episodes", "updates", "length", "gap",    "regret",
                      "cost",  "loss",     "error",   "rho",    "seconds"};
  return !has_word(name, "per") &&
         std::ranges::any_of(words, [&](const char* word) { return has_word(name, word); });
}

/// A result called `value` is of the kind that its component's `objective` names.
bool is_value_of_a_cost(const Study& study, std::string_view path) {
  if (!path.ends_with(".value")) {
    return false;
  }
  const Value* component = &study.variants.front().config;
  for (std::size_t dot = path.find('.'); dot != std::string_view::npos; dot = path.find('.')) {
    component = &(*component)[path.substr(0, dot)];
    path.remove_prefix(dot + 1);
  }
  const Value& objective = (*component)["objective"];
  return objective.is_scalar() && names_a_cost(objective.as_text());
}

const Result* first_number_at(const Study& study, std::string_view path) {
  for (const Variant& variant : study.variants) {
    for (const Trial& trial : variant.trials) {
      const Result* result = trial.find(path);
      if (result != nullptr && !std::isnan(result->number)) {
        return result;
      }
    }
  }
  return nullptr;
}

std::string first_number_of_the_analyses(const Study& study) {
  for (const std::string& path : result_paths(study)) {
    if (path.starts_with("analyses.") && first_number_at(study, path) != nullptr) {
      return path;
    }
  }
  return {};
}

bool is_finding(std::string_view path) {
  const auto holders = {"steps",    "episodes",    "updates", "evaluation",
                        "analyses", "environment", "learner", "exploration"};
  return std::ranges::count(holders, path.substr(0, path.find('.'))) > 0 &&
         !has_word(last_part(path), "seconds") && !has_word(last_part(path), "second");
}

/// Going by one trial, since reading them all twice would double a report's time.
bool evaluates_while_training(const Study& study) {
  for (const Variant& variant : study.variants) {
    const auto done = std::ranges::find(variant.trials, Status::done, &Trial::status);
    if (done != variant.trials.end()) {
      const std::vector<Curve> curves = read_curves(*done);
      const Curve* evaluations = find_curve(curves, default_metric);
      return evaluations != nullptr && evaluations->points.size() > 1;
    }
  }
  return true;
}

bool is_evaluated_over_time(const std::string& metric) {
  return metric == default_metric || metric == "evaluation.mean_steps" ||
         metric == "evaluation.value" || metric == "evaluation.gap";
}

std::string default_curve(const Study& study, const std::string& metric) {
  std::string own = is_evaluated_over_time(metric) ? metric : default_metric;
  if (own.starts_with("evaluation.mean_") && !evaluates_while_training(study)) {
    return own == default_metric ? "training.return" : "training.length";
  }
  return own;
}

} // namespace

std::vector<std::string> result_paths(const Study& study) {
  std::vector<std::string> paths;
  std::set<std::string_view> seen;
  for (const Variant& variant : study.variants) {
    for (const Trial& trial : variant.trials) {
      for (const Result& result : trial.results) {
        const std::string& path = result.path;
        if (seen.insert(path).second && is_finding(path)) {
          paths.push_back(path);
        }
      }
    }
  }
  return paths;
}

Measures choose_measures(const Study& study) {
  const Settings& settings = study.settings;
  const auto is_lower = [&](const std::string& name, bool stands_for_the_metric) {
    if (stands_for_the_metric && settings.better != Settings::Better::automatic) {
      return settings.better == Settings::Better::lower;
    }
    return names_a_cost(name) || is_value_of_a_cost(study, name);
  };

  Measures measures;
  measures.metric = settings.metric.value_or(
      study.has_learner() ? default_metric : first_number_of_the_analyses(study));
  const std::string& metric = measures.metric;
  if (study.has_learner()) {
    measures.curve = settings.curve ? *settings.curve : default_curve(study, metric);
  }
  const Result* example = first_number_at(study, metric);
  measures.is_truth = example != nullptr && example->is_truth();
  measures.lower_is_better = is_lower(metric == area_metric ? measures.curve : metric, true);
  if (settings.threshold && study.has_learner()) {
    const bool is_own = metric == area_metric || metric == measures.curve ||
                        (!settings.curve && is_evaluated_over_time(metric));
    measures.threshold = {*settings.threshold, is_lower(measures.curve, is_own), settings.window};
  }
  return measures;
}

} // namespace qloom::report
