#include "python_process.hpp"

#include <qloom/io/spawn.hpp>

#include <fmt/format.h>
#include <poll.h>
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

pid_t start_bridge(const std::string& interpreter, int channel) {
  // The first setting of a name counts. This one makes the order of Python's sets repeat.
  std::vector<std::string> variables{"PYTHONHASHSEED=0"};
  for (char* const* variable = environ; *variable != nullptr; ++variable) {
    variables.emplace_back(*variable);
  }
  return io::spawn({.words = {interpreter, "-u", "-c", bridge},
                    .redirections = {{channel, bridge_channel}, {STDERR_FILENO, STDOUT_FILENO}},
                    .environment = std::move(variables),
                    .has_own_group = true});
}

} // namespace

PythonProcess::PythonProcess(const std::string& interpreter) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "socketpair");
  }
  try {
    child_ = start_bridge(interpreter, ends[1]);
  } catch (const std::system_error& error) {
    close(ends[0]);
    close(ends[1]);
    throw PythonError(fmt::format("'{}' cannot be run: {}. Name an interpreter under `python`.",
                                  interpreter, error.code().message()));
  }
  close(ends[1]);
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
  return io::wait_for(child);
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
