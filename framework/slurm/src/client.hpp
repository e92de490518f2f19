#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

// Slurm as its commands show it.
namespace qloom::slurm {

/// A command could not be started, or ended with an error.
class CommandError : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// The controller did not answer, as when it is overloaded or restarting.
class NoAnswer : public CommandError {
public:
  using CommandError::CommandError;
};

/// Repeats the commands for about half a minute while the controller does not answer.
void with_retries(const std::function<void()>& commands);

struct Cluster {
  std::string name;
  std::size_t largest_array = 0;
};

/// One task of a job array that has not ended.
struct QueuedTask {
  std::string array;
  std::string index;
  std::string state;
  std::string reason;
  bool is_preempted = false;

  [[nodiscard]] std::string id() const { return array + '_' + index; }
  /// It has started, and Slurm has not told it to end.
  [[nodiscard]] bool is_running() const;
  /// It was told to end, or has just done so.
  [[nodiscard]] bool is_ending() const { return state == "COMPLETING"; }
};

Cluster describe_cluster();
/// Returns the job's number.
std::string submit(const std::vector<std::string>& sbatch_arguments);
/// This user's tasks of that name.
std::vector<QueuedTask> queued_tasks(const std::string& job_name);
/// The same without retries.
std::vector<QueuedTask> ask_queue(const std::string& job_name);
void requeue(const std::string& task_id);
/// Cancels those of the tasks that have yet to start.
void cancel_pending(const std::string& task_ids);

} // namespace qloom::slurm
