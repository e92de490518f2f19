#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace qloom {

/// Reads all of `text` as a decimal number, a fraction such as 1/3, or an infinity. Never NaN.
std::optional<double> parse_number(std::string_view text);

/// The shortest text that reads back the same, in a form that YAML 1.1 and JSON take as a number.
/// Infinity is "inf".
std::string format_number(double number);

} // namespace qloom
