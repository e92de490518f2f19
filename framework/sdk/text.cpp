#include "qloom/sdk/text.hpp"

#include <fmt/compile.h>

#include <charconv>
#include <cmath>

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

std::string format_number(double number) {
  std::string text = fmt::format(FMT_COMPILE("{}"), number == 0 ? 0.0 : number);
  const std::size_t exponent = text.find('e');
  if (exponent != std::string::npos && text.find('.') == std::string::npos) {
    text.insert(exponent, ".0");
  }
  return text;
}

} // namespace qloom
