#include "qloom/study/worker_process.hpp"

#include "qloom/io/spawn.hpp"
#include "qloom/loader/library.hpp"
#include "qloom/study/worker.hpp"

#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <system_error>
#include <utility>

namespace qloom::study {

WorkerProcess::WorkerProcess() {
  std::array<int, 2> sockets{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot connect to a worker");
  }
  channel_.emplace(sockets[0]);
  const Channel far_end(sockets[1]);

  process_ = io::spawn({
      .words = {loader::program_path(), worker_command},
      // By this name it is the running build, even if the program's file has been replaced.
      .file = "/proc/self/exe",
      // What a plugin prints must not mix with the results on standard output.
      .redirections = {{far_end.socket(), worker_socket}, {STDERR_FILENO, STDOUT_FILENO}},
  });
}

WorkerProcess::~WorkerProcess() {
  if (process_ != 0) {
    signal(SIGKILL);
    wait();
  }
}

void WorkerProcess::signal(int number) const { kill(process_, number); }

int WorkerProcess::wait() {
  channel_.reset();
  return io::wait_for(std::exchange(process_, 0));
}

std::string describe_end(int status) {
  if (!WIFSIGNALED(status)) {
    return fmt::format("ended its process with status {}", WEXITSTATUS(status));
  }
  if (WTERMSIG(status) == SIGKILL) {
    return "was killed, perhaps for lack of memory";
  }
  return fmt::format("crashed ({}, signal {})", strsignal(WTERMSIG(status)), WTERMSIG(status));
}

} // namespace qloom::study
