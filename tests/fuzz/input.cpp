#include "input.hpp"

#include <qloom/io/yaml.hpp>

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace qloom::fuzz {
namespace {

/// One for each process, so that several fuzzers can run at once.
struct Scratch {
  Scratch() { std::filesystem::create_directories(folder); }
  ~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(folder, ignored);
  }

  std::string folder = fmt::format("{}/{}", QLOOM_SCRATCH_DIR, getpid());
};

std::string scratch_path(std::string_view ending) {
  static const Scratch scratch;
  return fmt::format("{}/input.{}", scratch.folder, ending);
}

} // namespace

Input::Input(std::string_view bytes) {
  constexpr std::string_view mark = "%% ";
  while (bytes.starts_with(mark) && bytes.find('\n') != std::string_view::npos) {
    const std::size_t start = bytes.find('\n') + 1;
    const std::size_t end = std::min(bytes.find(mark, start), bytes.size());
    parts_.push_back(
        {bytes.substr(mark.size(), start - 1 - mark.size()), bytes.substr(start, end - start)});
    bytes.remove_prefix(end);
  }
}

std::string_view Input::first_ending() const { return parts_.empty() ? "" : parts_[0].ending; }

bool Input::has(std::string_view ending) const { return find(ending) != nullptr; }

std::string_view Input::text(std::string_view ending) const {
  return has(ending) ? find(ending)->text : "";
}

std::string Input::path(std::string_view ending) const {
  if (!has(ending)) {
    return {};
  }
  const std::string written = scratch_path(ending);
  // File systems send a file that is truncated and rewritten to the disk at once.
  unlink(written.c_str());
  require(static_cast<bool>(std::ofstream(written) << text(ending) << std::flush));
  return written;
}

Value Input::settings() const {
  return has("settings")
             ? io::parse_yaml(text("settings"), Location::in_file(scratch_path("settings"), 1))
             : Value();
}

const Input::Part* Input::find(std::string_view ending) const {
  const auto found = std::ranges::find(parts_, ending, &Part::ending);
  return found == parts_.end() ? nullptr : &*found;
}

void require(bool holds, std::source_location where) {
  if (!holds) {
    fmt::print(stderr, "{}:{}: this does not hold\n", where.file_name(), where.line());
    std::abort();
  }
}

} // namespace qloom::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    qloom::fuzz::read_input(qloom::fuzz::Input({reinterpret_cast<const char*>(data), size}));
  } catch (const qloom::InputError& error) {
    qloom::fuzz::require(*error.what() != '\0');
  }
  return 0;
}
