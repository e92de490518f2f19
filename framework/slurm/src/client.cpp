#include "client.hpp"

#include "qloom/io/files.hpp"
#include "qloom/io/spawn.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <sstream>
#include <system_error>

namespace qloom::slurm {
namespace {

/// Takes what a command prints.
class Capture {
public:
  Capture() = default;
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture() { close(file); }

  [[nodiscard]] std::string text() const {
    std::string printed = io::read_file(fmt::format("/proc/self/fd/{}", file));
    return printed.erase(printed.find_last_not_of('\n') + 1);
  }

  const int file = memfd_create("slurm", MFD_CLOEXEC);
};

/// Without the variables that would hide live tasks from us, or change how they are listed.
std::vector<std::string> plain_environment() {
  constexpr std::array dropped{"SQUEUE_", "SCANCEL_",
                               "SLURM_TIME_FORMAT=", "SBATCH_CLUSTERS=", "SBATCH_WAIT="};
  std::vector<std::string> kept;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (std::ranges::none_of(dropped, [&](const char* start) {
          return std::string_view(*variable).starts_with(start);
        })) {
      kept.emplace_back(*variable);
    }
  }
  return kept;
}

bool mentions(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(
      parts, [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

/// Returns the command's standard output, and passes on its warnings.
std::string run(const std::vector<std::string>& words) try {
  const Capture output;
  const Capture errors;
  // Ctrl-C must not cut a submission short.
  const int status = io::wait_for(
      io::spawn({.words = words,
                 .redirections = {{output.file, STDOUT_FILENO}, {errors.file, STDERR_FILENO}},
                 .environment = plain_environment(),
                 .has_own_group = true}));
  const std::string said = errors.text();
  if (status != 0) {
    const std::string message = fmt::format("{} failed: {}", words.front(), said);
    if (mentions(said, {"timed out", "Unable to contact", "Zero Bytes", "ommunication",
                        "standby mode", "temporarily", "try again", "retry"})) {
      throw NoAnswer(message);
    }
    throw CommandError(message);
  }
  if (!said.empty()) {
    fmt::print(stderr, "{}\n", said);
  }
  return output.text();
} catch (const std::system_error& error) {
  throw CommandError(error.what());
}

/// The word after `key` in the output of `scontrol show config`; empty if it is not there.
std::string setting(const std::string& config, std::string_view key) {
  const std::size_t found = config.find(key);
  if (found == std::string::npos) {
    return {};
  }
  const std::size_t value = config.find_first_not_of(" =", found + key.size());
  return config.substr(value, config.find_first_of(", \n", value) - value);
}

} // namespace

bool QueuedTask::is_running() const {
  // These stand in for RUNNING for a while. The warning of a time limit passes through SIGNALING.
  constexpr std::array states{"RUNNING",     "SIGNALING", "RESIZING",
                              "CONFIGURING", "STOPPED",   "SUSPENDED"};
  return std::ranges::find(states, state) != states.end();
}

void with_retries(const std::function<void()>& commands) {
  for (const unsigned pause : {1, 2, 4, 8, 15}) {
    try {
      commands();
      return;
    } catch (const NoAnswer& error) {
      fmt::print(stderr, "{}. Trying again in {} s.\n", error.what(), pause);
      sleep(pause);
    }
  }
  commands();
}

Cluster describe_cluster() {
  std::string config;
  with_retries([&] { config = run({"scontrol", "show", "config"}); });
  Cluster cluster{.name = setting(config, "\nClusterName "), .largest_array = SIZE_MAX};
  for (const char* key : {"\nMaxArraySize ", "max_array_tasks"}) {
    if (const std::string limit = setting(config, key); !limit.empty()) {
      cluster.largest_array = std::min<std::size_t>(cluster.largest_array, std::stoul(limit));
    }
  }
  return cluster;
}

std::string submit(const std::vector<std::string>& sbatch_arguments) try {
  std::vector<std::string> words{"sbatch", "--parsable"};
  words.insert(words.end(), sbatch_arguments.begin(), sbatch_arguments.end());
  const std::string answer = run(words);
  return answer.substr(0, answer.find(';'));
} catch (const CommandError& error) {
  // Slurm has one message for all limits of accounting, and puts the limit's name before it.
  const bool is_named = mentions(error.what(), {"SubmitJob", "MaxJobCount"});
  if (is_named || mentions(error.what(), {"job submit limit"})) {
    throw CommandError(fmt::format(
        "{}\n{} Lower slurm.tasks: fewer tasks still run every trial.", error.what(),
        is_named ? "Each task of the array counts against the limit on submitted jobs."
                 : "Is that the limit on submitted jobs, against which each task counts?"));
  }
  throw;
}

std::vector<QueuedTask> queued_tasks(const std::string& job_name) {
  std::vector<QueuedTask> tasks;
  with_retries([&] { tasks = ask_queue(job_name); });
  return tasks;
}

std::vector<QueuedTask> ask_queue(const std::string& job_name) {
  // squeue itself filters by name. Given one user, the controller sends that user's jobs alone.
  std::istringstream lines(
      run({"squeue", "--noheader", "--all", "--array", fmt::format("--user={}", getuid()),
           "--name=" + job_name,
           "--Format=ArrayJobID:30,ArrayTaskID:30,State:30,PreemptTime:30,Reason:200"}));
  std::vector<QueuedTask> tasks;
  for (std::string line; std::getline(lines, line);) {
    std::istringstream fields(line.erase(line.find_last_not_of(' ') + 1));
    QueuedTask task;
    std::string preempted_at;
    // Under SLURM_CLUSTERS a line of two words names the cluster.
    if (fields >> task.array >> task.index >> task.state >> preempted_at) {
      std::getline(fields >> std::ws, task.reason);
      task.is_preempted = preempted_at != "N/A";
      tasks.push_back(std::move(task));
    }
  }
  return tasks;
}

void requeue(const std::string& task_id) { run({"scontrol", "requeue", task_id}); }

void cancel_pending(const std::string& task_ids) {
  run({"scancel", "--quiet", "--state=PENDING", task_ids});
}

} // namespace qloom::slurm
