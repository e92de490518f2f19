#pragma once

#include "qloom/study/channel.hpp"

#include <sys/types.h>

namespace qloom::study {

/// This program, executed afresh as a worker: a forked LibTorch would hang.
class WorkerProcess {
public:
  WorkerProcess();
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  /// Ends the process.
  ~WorkerProcess();

  [[nodiscard]] const Channel& channel() const { return *channel_; }
  void signal(int number) const;
  /// Closes the channel, waits for the process to end, and returns its `waitpid` status.
  int wait();

private:
  std::optional<Channel> channel_;
  pid_t process_ = 0;
};

/// Such as "crashed (Segmentation fault)", from a `waitpid` status.
std::string describe_end(int status);

} // namespace qloom::study
