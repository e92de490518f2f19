#include "python_process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <system_error>
#include <utility>
#include <vector>

namespace qloom::gym {
namespace {

constexpr const char* bridge =
#include "bridge.inc"
    ;
constexpr int bridge_channel = 3;
constexpr std::size_t header_size = 1 + sizeof(std::uint64_t);

/// Returns 0, or why it failed as an errno.
int spawn(const std::string& interpreter, int channel, pid_t& child) {
  // The first setting of a name counts. This one makes the order of Python's sets repeat.
  std::vector<const char*> variables{"PYTHONHASHSEED=0"};
  for (char* const* variable = environ; *variable != nullptr; ++variable) {
    variables.push_back(*variable);
  }
  variables.push_back(nullptr);
  std::array<const char*, 5> arguments{interpreter.c_str(), "-u", "-c", bridge, nullptr};

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, channel, bridge_channel);
  posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  const int error =
      posix_spawnp(&child, interpreter.c_str(), &files, &attributes,
                   const_cast<char**>(arguments.data()), const_cast<char**>(variables.data()));
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return error;
}

} // namespace

PythonProcess::PythonProcess(const std::string& interpreter) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "socketpair");
  }
  const int error = spawn(interpreter, ends[1], child_);
  close(ends[1]);
  if (error != 0) {
    close(ends[0]);
    throw PythonError(fmt::format("'{}' cannot be run: {}. Name an interpreter under `python`.",
                                  interpreter, std::generic_category().message(error)));
  }
  socket_ = ends[0];
}

PythonProcess::~PythonProcess() {
  if (child_ != 0) {
    finish();
  }
  close(socket_);
}

std::string_view PythonProcess::ask(Request request, std::string_view payload) {
  std::uint64_t size = payload.size();
  buffer_.assign(header_size, static_cast<char>(request));
  std::memcpy(&buffer_[1], &size, sizeof size);
  send_all(buffer_.append(payload));

  receive(header_size);
  const bool has_failed = buffer_[0] == 'E';
  std::memcpy(&size, &buffer_[1], sizeof size);
  receive(size);
  if (has_failed) {
    throw PythonError(buffer_);
  }
  return buffer_;
}

void PythonProcess::send_all(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent =
        TEMP_FAILURE_RETRY(send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL));
    if (sent < 0) {
      fail_ended();
    }
    bytes.remove_prefix(sent);
  }
}

void PythonProcess::receive(std::size_t size) {
  buffer_.resize(size);
  for (std::size_t filled = 0; filled < size;) {
    const ssize_t received = TEMP_FAILURE_RETRY(read(socket_, &buffer_[filled], size - filled));
    if (received <= 0) {
      fail_ended();
    }
    filled += received;
  }
}

/// Gives the environment time to close, ends whatever is left of it, and returns its wait status.
int PythonProcess::finish() {
  constexpr int grace_milliseconds = 10'000;
  shutdown(socket_, SHUT_WR);
  pollfd hangup{.fd = socket_, .events = 0, .revents = 0};
  TEMP_FAILURE_RETRY(poll(&hangup, 1, grace_milliseconds));
  const pid_t child = std::exchange(child_, 0);
  kill(-child, SIGKILL);
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  return status;
}

void PythonProcess::fail_ended() {
  if (child_ == 0) {
    throw PythonError("Python has already ended.");
  }
  const int status = finish();
  throw PythonError(
      WIFSIGNALED(status)
          ? fmt::format("Python was ended by a signal: {}.", strsignal(WTERMSIG(status)))
          : fmt::format("Python ended with status {}.", WEXITSTATUS(status)));
}

} // namespace qloom::gym
