#pragma once

#include <string>
#include <string_view>

namespace qloom::test {

/// A path in the checkout, such as "configs/models/example1.csv".
std::string source_path(std::string_view relative);
std::string plugin_directory();

/// A folder that is deleted with this object.
class Scratch {
public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] std::string path(std::string_view name = {}) const;
  /// Returns the file's path.
  std::string write(std::string_view name, std::string_view bytes) const; // NOLINT(*-nodiscard)

private:
  std::string root_;
};

} // namespace qloom::test
