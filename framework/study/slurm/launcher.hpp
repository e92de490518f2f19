#pragma once

#include "qloom/study/slurm/sbatch.hpp"

// The side of Slurm that faces `qloom run`. All that changes a study is called with its FolderLock.
namespace qloom::study::slurm {

/// What a run does about tasks of an earlier one that have not ended.
struct Patience {
  std::string joins_study; ///< An Origin::study whose tasks it follows; empty for none.
  bool waits = true;       ///< For any others. If not, they are an InputError.
};

/// Makes sure that no task can write into the study, unless it returns a submission to follow or a
/// stop is requested. Asks nothing of Slurm where the study has no open submission.
std::optional<Submission> settle(const std::string& study_folder, const Patience& patience);

/// `study` is for Origin::study.
Submission launch(const std::string& study_folder, const std::string& study, const JobList& jobs,
                  const config::SlurmSettings& settings);

/// Closes a submission and clears its work away, unless Slurm still has tasks of it.
bool retire(const Submission& submission);

/// A line for each job that the study has in Slurm's queue.
std::string describe_queue(const std::string& study_folder);

} // namespace qloom::study::slurm
