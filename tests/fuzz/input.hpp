#pragma once

#include <qloom/sdk/value.hpp>

#include <cstdint>
#include <source_location>
#include <string>
#include <string_view>
#include <vector>

namespace qloom::fuzz {

/// A fuzzer's input is a few files, each after a line such as `%% csv` that gives its ending.
/// The first one's ending chooses the parser.
class Input {
public:
  explicit Input(std::string_view bytes);

  [[nodiscard]] std::string_view first_ending() const;
  [[nodiscard]] bool has(std::string_view ending) const;
  /// Empty where there is no such file.
  [[nodiscard]] std::string_view text(std::string_view ending) const;
  /// Writes the file out and returns its path; empty where there is no such file.
  [[nodiscard]] std::string path(std::string_view ending) const;
  /// The YAML in the file `settings`.
  [[nodiscard]] Value settings() const;

private:
  struct Part {
    std::string_view ending;
    std::string_view text;
  };

  [[nodiscard]] const Part* find(std::string_view ending) const;

  std::vector<Part> parts_;
};

/// Each target defines this. An InputError is a right answer; any other exception is a finding.
void read_input(const Input& input);

/// Aborts unless it holds.
void require(bool holds, std::source_location where = std::source_location::current());

} // namespace qloom::fuzz
