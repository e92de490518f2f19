#pragma once

#include "qloom/study/folder_lock.hpp"
#include "qloom/study/job_list.hpp"
#include "qloom/study/plan.hpp"

#include <optional>
#include <string>

namespace qloom::study {

namespace slurm {
class Submission;
}

struct Options {
  std::string folder;
  std::size_t jobs = 1;
  bool dry_run = false;
  bool keep_finished = false;
  /// See trial::Job.
  std::string trained_folder;
  /// If given, the trials run on a Slurm cluster.
  std::optional<config::SlurmSettings> slurm;
  bool detach = false;
};

enum class Outcome : std::uint8_t {
  complete,
  interrupted,
  detached, ///< Slurm has the trials, and will write the report.
};

/// One run of an experiment in a folder, which stays locked for as long as this lives, except
/// while it waits for Slurm.
class Study {
public:
  Study(const config::Experiment& experiment, loader::Catalog catalog, Options options);

  /// Checks every variant, then runs the trials that the folder lacks.
  Outcome run();
  /// Whether `run` came as far as listing the trials.
  [[nodiscard]] bool is_planned() const { return plan_.has_value(); }
  /// As `--json` prints them.
  [[nodiscard]] Value results() const { return plan_->results(); }

private:
  bool check_variants(Pool& pool);
  [[nodiscard]] std::vector<Identity> identify_variants() const;
  [[nodiscard]] std::string digest_of_request(const std::vector<Identity>& identities) const;
  void make_plan(std::vector<Identity> identities);
  [[nodiscard]] JobList list_jobs() const;
  [[nodiscard]] std::string folder_of(const PlannedTrial& planned) const;
  Outcome run_here(Pool& pool);
  Outcome follow(const slurm::Submission& submission);

  const config::Experiment& experiment_;
  loader::Workshop workshop_;
  Options options_;
  std::vector<Value> fingerprints_;
  std::optional<FolderLock> lock_;
  std::optional<Plan> plan_;
  std::vector<PlannedTrial*> waiting_; ///< In the order of `list_jobs`.
};

} // namespace qloom::study
