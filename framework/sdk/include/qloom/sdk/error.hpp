#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace qloom {

/// A file or command line that input came from.
struct Source {
  std::string name;      ///< As shown in messages.
  std::string directory; ///< What its relative paths start from.
};

struct Location {
  std::shared_ptr<const Source> source;
  std::size_t line = 0; ///< From 1; 0 where no line applies.

  static Location in_file(const std::string& path, std::size_t line = 0);
  [[nodiscard]] Location at_line(std::size_t other) const { return {source, other}; }
  /// "file:line", "file" or nothing.
  [[nodiscard]] std::string text() const;
};

/// A fault in what the user wrote (exit status 2). Any other exception fails its trial (status 1).
class InputError : public std::runtime_error {
public:
  explicit InputError(const std::string& message) : std::runtime_error(message) {}
  InputError(const Location& where, const std::string& message);
};

/// The remedy for an unknown name: "Did you mean 'x'?", or else the first few known names.
std::string suggest(std::string_view unknown, const std::vector<std::string>& known);

/// The names in a map, or in a list of pairs.
template <class Named> std::vector<std::string> keys_of(const Named& named) {
  std::vector<std::string> keys;
  for (const auto& entry : named) {
    keys.emplace_back(entry.first);
  }
  return keys;
}

} // namespace qloom
