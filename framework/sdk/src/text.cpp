#include "qloom/sdk/text.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <numeric>
#include <vector>

namespace qloom {
namespace {

std::optional<double> parse_decimal(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) {
    text.remove_prefix(1);
  }
  if (text == ".inf" || text == "-.inf") {
    return text == ".inf" ? HUGE_VAL : -HUGE_VAL;
  }
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end()) {
    return std::nullopt;
  }
  return number;
}

bool same_letter(unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); }

} // namespace

std::optional<double> parse_number(std::string_view text) {
  const std::size_t slash = text.find('/');
  std::optional<double> number = parse_decimal(text.substr(0, slash));
  if (number && slash != std::string_view::npos) {
    const std::optional<double> denominator = parse_decimal(text.substr(slash + 1));
    if (!denominator || *denominator == 0) {
      return std::nullopt;
    }
    *number /= *denominator;
  }
  return number && std::isnan(*number) ? std::nullopt : number;
}

void append_number(double number, std::string& text) {
  std::array<char, 32> room; // NOLINT(*-member-init): written before it is read
  const std::string_view written(
      room.data(), fmt::format_to(room.data(), FMT_COMPILE("{}"), number == 0 ? 0.0 : number));
  // Only a single digit, after any sign, stands before an exponent with no point.
  const std::size_t exponent = written.substr(0, 3).find('e');
  if (exponent == std::string_view::npos) {
    text += written;
  } else {
    text.append(written.substr(0, exponent)).append(".0").append(written.substr(exponent));
  }
}

std::string format_number(double number) {
  std::string text;
  append_number(number, text);
  return text;
}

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

std::size_t tolerated_edits(std::string_view word) {
  return std::max<std::size_t>(1, (word.size() + 1) / 3);
}

bool resembles(std::string_view typed, std::string_view name) {
  constexpr std::size_t longest_compared = 200;
  return typed.size() <= longest_compared && name.size() <= longest_compared &&
         edit_distance(typed, name) <= tolerated_edits(typed);
}

} // namespace qloom
