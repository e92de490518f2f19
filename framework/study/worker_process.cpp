#include "qloom/study/worker_process.hpp"

#include "qloom/loader/library.hpp"
#include "qloom/study/worker.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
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

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, far_end.socket(), worker_socket);
  // What a plugin prints must not mix with the results on standard output.
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  std::string program = loader::program_path();
  std::string command = worker_command;
  const std::array<char*, 3> arguments{program.data(), command.data(), nullptr};
  // By this name it is the running build, even if the program's file has been replaced.
  const int error =
      posix_spawn(&process_, "/proc/self/exe", &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw std::system_error(error, std::generic_category(), "cannot start a worker");
  }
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
  int status = 0;
  waitpid(std::exchange(process_, 0), &status, 0);
  return status;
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
