#pragma once

#include "subject.hpp"

#include <qloom/io/files.hpp>
#include <qloom/sdk/output.hpp>

#include <fmt/format.h>

namespace qloom::exporting {

/// Hands out the paths of a trial's files, and remembers their names.
class Files {
public:
  explicit Files(Output& output) : output_(output) {}

  std::string path(std::string_view suffix) {
    std::string full = output_.file(suffix);
    names_.push_back(full.substr(full.rfind('/') + 1));
    return full;
  }
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

private:
  Output& output_;
  std::vector<std::string> names_;
};

/// Formatted text for a file that appears at `commit`. Numbers read back to the same bits.
class TextFile {
public:
  explicit TextFile(std::string path) : file_(std::move(path)) {}

  template <class... Items> void print(fmt::format_string<Items...> pattern, Items&&... items) {
    fmt::format_to(fmt::appender(pending_), pattern, std::forward<Items>(items)...);
    if (pending_.size() >= block_size) {
      flush();
    }
  }
  void commit() {
    flush();
    file_.commit();
  }

private:
  static constexpr std::size_t block_size = 1U << 16U;

  void flush() {
    file_.write({pending_.data(), pending_.size()});
    pending_.clear();
  }

  io::AtomicFile file_;
  fmt::memory_buffer pending_;
};

void write_csv(const Subject& subject, Files& files);
void write_dot(const Subject& subject, Files& files);
void write_stp(const Subject& subject, Files& files);
void write_prism(const Subject& subject, Files& files);
void write_storm(const Subject& subject, Files& files);
void write_drn(const Subject& subject, Files& files);

/// The table `number,NOUN`, for the formats that only number things.
void write_names(const mdp::Names& names, const std::string& noun, Files& files);

} // namespace qloom::exporting
