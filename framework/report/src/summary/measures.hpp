#pragma once

#include "reading/study.hpp"
#include "summary/curves.hpp"

namespace qloom::report {

constexpr std::string_view area_metric = "area";
constexpr std::string_view threshold_metric = "steps_to_threshold";

/// What a study's trials are scored on: its settings, with the defaults worked out.
struct Measures {
  std::string metric;                     ///< Empty where no trial has a number to show.
  Better better = Better::unstated;       ///< If all variants agree.
  bool is_truth = false;                  ///< The metric is true or false, and counts as 1 or 0.
  std::string curve;                      ///< Empty with no learner.
  Better curve_better = Better::unstated; ///< If all variants agree.
  std::optional<Threshold> threshold;     ///< With no direction.
  std::string against;
  /// What `report.better` says of the metric, and of the curve.
  Better stated_for_metric = Better::unstated;
  Better stated_for_curve = Better::unstated;

  [[nodiscard]] bool is_of_the_curve() const {
    return metric == area_metric || metric == threshold_metric;
  }
  // Variants may have different goals.
  [[nodiscard]] Meaning score_meaning(const Variant& variant) const;
  [[nodiscard]] Meaning area_meaning(const Variant& variant) const;
  [[nodiscard]] std::optional<Threshold> threshold_for(const Variant& variant) const;
};

Measures choose_measures(const Study& study);

/// The paths of the results that do not depend on the clock, in the order of their first use.
std::vector<std::string> result_paths(const Study& study);

} // namespace qloom::report
