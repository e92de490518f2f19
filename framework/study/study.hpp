#pragma once

#include "qloom/study/folder_lock.hpp"
#include "qloom/study/plan.hpp"
#include "qloom/study/pool.hpp"

#include <optional>
#include <string>

namespace qloom::study {

struct Options {
  std::string folder;
  std::size_t jobs = 1;
  bool dry_run = false;
  bool keep_finished = false;
  /// See trial::Job.
  std::string trained_folder;
};

/// One run of an experiment in a folder, which stays locked for as long as this lives.
class Study {
public:
  Study(const config::Experiment& experiment, loader::Catalog catalog, Options options);

  /// Checks every variant, then runs the trials that the folder lacks. False if interrupted.
  bool run();
  /// Whether `run` came as far as listing the trials.
  [[nodiscard]] bool is_planned() const { return plan_.has_value(); }
  /// As `--json` prints them.
  [[nodiscard]] Value results() const { return plan_->results(); }

private:
  bool check_variants(Pool& pool);
  void make_plan();
  bool run_trials(Pool& pool);
  [[nodiscard]] trial::Job job_for(const PlannedTrial& planned) const;

  const config::Experiment& experiment_;
  loader::Workshop workshop_;
  Options options_;
  std::vector<Value> fingerprints_;
  std::optional<FolderLock> lock_;
  std::optional<Plan> plan_;
};

} // namespace qloom::study
