#pragma once

#include "qloom/trial/job.hpp"

#include <optional>
#include <string>

namespace qloom::study {

/// From the study to a worker.
struct Request {
  enum class Kind : std::uint8_t {
    check,         ///< Build the variant's plugins, to see that they accept it.
    check_quickly, ///< The same without the learner and exploration, which may be slow to load.
    run,
  };

  Kind kind = Kind::run;
  trial::Job job;

  void serialize(Archive& archive) { archive(kind, job); }
};

/// From a worker to the study. `finished` and `rejected` end a request.
struct Reply {
  enum class Kind : std::uint8_t {
    progress,     ///< The share of the training budget.
    note,         ///< Text for the terminal.
    dependencies, ///< A map of the environment's digests.
    finished,     ///< After a run, its result.json.
    rejected,     ///< The message of an error in a check.
  };

  Kind kind = Kind::finished;
  Value content;

  void serialize(Archive& archive) { archive(kind, content); }
};

/// One end of a socket that carries whole messages.
class Channel {
public:
  explicit Channel(int socket) : socket_(socket) {}
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  [[nodiscard]] int socket() const { return socket_; }

  /// If the other end is gone, the next `receive` tells.
  template <class Message> void send(Message message) const {
    std::string bytes;
    Archive archive = Archive::saving(bytes);
    archive(message);
    send_bytes(bytes);
  }

  /// Waits for a message. Empty once the other end is gone.
  template <class Message> [[nodiscard]] std::optional<Message> receive() const {
    const std::optional<std::string> bytes = receive_bytes();
    if (!bytes) {
      return std::nullopt;
    }
    Message message;
    Archive archive = Archive::loading(*bytes);
    archive(message);
    return message;
  }

private:
  void send_bytes(std::string_view bytes) const;
  [[nodiscard]] std::optional<std::string> receive_bytes() const;

  int socket_;
};

} // namespace qloom::study
