#pragma once

#include "qloom/report/settings.hpp"
#include "qloom/sdk/results.hpp"
#include "qloom/sdk/value.hpp"
#include "qloom/statistics/estimates.hpp"

#include <cstdint>
#include <map>
#include <string>
#include <vector>

// A study's folder as the report sees it.
namespace qloom::report {

constexpr std::string_view value_metric = "evaluation.value";
constexpr std::string_view gap_metric = "evaluation.gap";

using namespace statistics;

enum class Status : std::uint8_t { done, failed, refused, pending };

using qloom::name_of;
std::string_view name_of(Status status);

/// A line of an analysis's verdict.
struct Statement {
  std::string source;
  std::string text;

  bool operator==(const Statement&) const = default;
};

/// A scalar of result.json.
struct Result {
  std::string path; ///< Dotted.
  std::string text;
  double number; ///< 1 or 0 for a truth value, and undefined for other text.

  [[nodiscard]] bool is_truth() const { return text == "true" || text == "false"; }
};

struct Trial {
  std::int64_t seed = 0;
  std::string dir;         ///< From the study's folder.
  std::string folder;      ///< From the working directory.
  std::int64_t format = 0; ///< Of its result.json.
  Status status = Status::pending;
  std::string reason;
  std::vector<std::string> unmet;
  std::vector<std::string> warnings;
  std::vector<Statement> verdict;
  std::vector<Result> results;
  std::map<std::string, Meaning, std::less<>> meanings; ///< Of results and curves, by path.

  [[nodiscard]] const Result* find(std::string_view path) const;
  /// Empty where it states none.
  [[nodiscard]] const Meaning& meaning_at(std::string_view path) const;
  [[nodiscard]] std::string file(std::string_view name) const;
  [[nodiscard]] bool has_file(std::string_view name) const;
};

struct Variant {
  std::string name;
  Value cell; ///< The sweep's keys, with this variant's values as text.
  std::string ablation;
  Value config;
  bool older_build = false;
  std::vector<Trial> trials;

  /// What a result or curve means in most of the trials of the newest format that have it.
  [[nodiscard]] Meaning meaning_at(std::string_view path) const;
  /// The result in each trial that has it with that meaning, and has not failed.
  [[nodiscard]] std::vector<const Result*> results_at(std::string_view path) const;
  /// Undefined unless those are all numbers or truth values.
  [[nodiscard]] double mean_at(std::string_view path) const;
  /// That mean with its interval over the seeds, or with a single simulation's own.
  [[nodiscard]] Estimate estimate_at(std::string_view path, double confidence) const;

  [[nodiscard]] std::size_t count(Status status) const;
};

struct Study {
  std::string folder;
  std::string name;
  Settings settings;
  std::vector<Variant> variants;
  Value tuning; ///< See config::Experiment.

  /// Whether its variants are the settings that `tune` tries.
  [[nodiscard]] bool is_search() const { return !tuning.is_nothing() && !is_tuned(); }
  /// Whether it sets a search's winner beside the base.
  [[nodiscard]] bool is_tuned() const { return tuning.find("standing") != nullptr; }
  [[nodiscard]] std::size_t count(Status status) const;
  [[nodiscard]] std::size_t trial_count() const;
  [[nodiscard]] bool has_learner() const;
  /// Whether it has results, and all of them are of format 1.
  [[nodiscard]] bool is_format1() const;
  [[nodiscard]] std::string file(std::string_view file_name) const;
};

/// A trial whose result.json cannot be read counts as failed.
Study read_study(const std::string& folder);

} // namespace qloom::report
