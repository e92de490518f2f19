#include "support/files.hpp"

#include "qloom/io/files.hpp"

#include <cstdlib>
#include <filesystem>

namespace qloom::test {

namespace fs = std::filesystem;

std::string source_path(std::string_view relative) { return fs::path(QLOOM_SOURCE_DIR) / relative; }

std::string plugin_directory() { return QLOOM_PLUGIN_DIR; }

Scratch::Scratch() : root_(fs::canonical(fs::temp_directory_path()) / "qloom-test-XXXXXX") {
  if (mkdtemp(root_.data()) == nullptr) {
    throw std::runtime_error("cannot make " + root_);
  }
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

std::string Scratch::path(std::string_view name) const { return fs::path(root_) / name; }

std::string Scratch::write(std::string_view name, std::string_view bytes) const {
  const std::string file = path(name);
  fs::create_directories(fs::path(file).parent_path());
  io::write_file(file, bytes);
  return file;
}

} // namespace qloom::test
