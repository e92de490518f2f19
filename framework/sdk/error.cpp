#include "qloom/sdk/error.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <numeric>

namespace qloom {
namespace {

constexpr std::size_t most_names_listed = 16;
constexpr std::size_t longest_name_compared = 200;

bool same_letter(unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); }

/// Edits that turn one word into the other, ignoring case; swapping neighbours is one edit.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> older(b.size() + 1);
  std::vector<std::size_t> previous(b.size() + 1);
  std::vector<std::size_t> current(b.size() + 1);
  std::iota(previous.begin(), previous.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    current[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = previous[j - 1] + (same_letter(a[i - 1], b[j - 1]) ? 0 : 1);
      current[j] = std::min({previous[j] + 1, current[j - 1] + 1, replaced});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        current[j] = std::min(current[j], older[j - 2] + 1);
      }
    }
    older.swap(previous);
    previous.swap(current);
  }
  return previous.back();
}

} // namespace

Location Location::in_file(const std::string& path, std::size_t line) {
  const std::string directory = std::filesystem::absolute(path).parent_path();
  return {std::make_shared<Source>(Source{path, directory}), line};
}

std::string Location::text() const {
  if (!source) {
    return {};
  }
  return line == 0 ? source->name : fmt::format("{}:{}", source->name, line);
}

InputError::InputError(const Location& where, const std::string& message)
    : std::runtime_error(where.source ? where.text() + ": " + message : message) {}

std::string suggest(std::string_view unknown, const std::vector<std::string>& known) {
  if (known.empty()) {
    return "There are none.";
  }
  unknown = unknown.substr(0, longest_name_compared);
  const std::size_t tolerated = std::max<std::size_t>(1, (unknown.size() + 1) / 3);
  const std::string* nearest = nullptr;
  std::size_t least = tolerated + 2;
  for (const std::string& name : known) {
    const std::size_t edits = edit_distance(unknown, name.substr(0, longest_name_compared));
    const bool shortened = unknown.size() >= 3 && name.find(unknown) != std::string::npos;
    if (edits <= tolerated || shortened) {
      const std::size_t distance = std::min(edits, tolerated + 1);
      if (distance < least) {
        least = distance;
        nearest = &name;
      }
    }
  }
  if (nearest != nullptr) {
    return fmt::format("Did you mean '{}'?", *nearest);
  }
  const auto shown = static_cast<std::ptrdiff_t>(std::min(known.size(), most_names_listed));
  return fmt::format("Choose from: {}{}", fmt::join(known.begin(), known.begin() + shown, ", "),
                     known.size() > most_names_listed ? ", ..." : ".");
}

} // namespace qloom
