#include "qloom/study/channel.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>

namespace qloom::study {
namespace {

/// Repeats a partial read or write until `size` bytes have moved. False if the other end is gone.
template <class Move> bool move_all(std::size_t size, Move move) {
  for (std::size_t moved = 0; moved < size;) {
    const ssize_t count = move(moved);
    if (count > 0) {
      moved += static_cast<std::size_t>(count);
    } else if (count == 0 || errno != EINTR) {
      return false;
    }
  }
  return true;
}

bool read_all(int socket, char* data, std::size_t size) {
  return move_all(size,
                  [&](std::size_t moved) { return read(socket, data + moved, size - moved); });
}

} // namespace

Channel::~Channel() { close(socket_); }

void Channel::send_bytes(std::string_view bytes) const {
  const std::uint64_t size = bytes.size();
  const std::string framed = std::string(reinterpret_cast<const char*>(&size), sizeof size) +=
      bytes;
  move_all(framed.size(), [&](std::size_t moved) {
    return ::send(socket_, framed.data() + moved, framed.size() - moved, MSG_NOSIGNAL);
  });
}

std::optional<std::string> Channel::receive_bytes() const {
  std::uint64_t size = 0;
  if (!read_all(socket_, reinterpret_cast<char*>(&size), sizeof size)) {
    return std::nullopt;
  }
  std::string bytes(size, '\0');
  return read_all(socket_, bytes.data(), size) ? std::optional(std::move(bytes)) : std::nullopt;
}

} // namespace qloom::study
