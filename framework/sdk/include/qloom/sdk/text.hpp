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
/// The same, with no text of its own to allocate.
void append_number(double number, std::string& text);

/// Edits that turn one word into the other, ignoring case; swapping neighbours is one edit.
std::size_t edit_distance(std::string_view a, std::string_view b);
/// How many edits may be put down to mistyping this word.
std::size_t tolerated_edits(std::string_view word);
/// Whether `typed` could be a misspelling of `name`.
bool resembles(std::string_view typed, std::string_view name);

} // namespace qloom
