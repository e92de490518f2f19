#include "qloom/io/yaml.hpp"

#include <strings.h>
#include <yaml-cpp/emitter.h>
#include <yaml-cpp/emittermanip.h>
#include <yaml-cpp/null.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <regex>

namespace qloom::io {
namespace {

/// Whether some YAML reader would take this text for a number, a date or a truth value.
bool needs_quotes(const std::string& text) {
  constexpr std::array words{"true", "false", "yes", "no", "on", "off", "y", "n", "<<", "="};
  return text.find_first_of("0123456789+-.") == 0 ||
         std::ranges::any_of(words, [&](auto word) { return strcasecmp(text.c_str(), word) == 0; });
}

enum class Style : std::uint8_t { one_line, block, portable };

/// Whether every reader takes this for the same number or truth value.
bool is_universal(const std::string& text) {
  constexpr std::size_t longest = 40;
  static const std::regex universal(
      R"(-?(0|[1-9]\d*)(\.\d+([eE][-+]\d+)?)?|true|True|TRUE|false|False|FALSE)");
  return text.size() <= longest && std::regex_match(text, universal);
}

/// Whether it has a character that YAML 1.1 forbids, or takes for the end of a line.
bool needs_escapes(const std::string& text) {
  constexpr std::array starts{"\x7F", "\xC2\x85", "\xE2\x80\xA8", "\xE2\x80\xA9", "\xEF\xBF"};
  return std::ranges::any_of(starts,
                             [&](auto start) { return text.find(start) != std::string::npos; });
}

void emit_portable(YAML::Emitter& out, const std::string& text, bool is_plain) {
  const bool is_doubtful = needs_quotes(text) || YAML::IsNullString(text);
  if (is_plain && is_universal(text)) {
    out << text;
    return;
  }
  if (is_plain && is_doubtful) {
    out << YAML::SecondaryTag("str");
  }
  if (needs_escapes(text)) {
    out << YAML::EscapeNonAscii << YAML::DoubleQuoted;
  } else if (is_doubtful || text.find_first_of(":?") != std::string::npos) {
    out << YAML::DoubleQuoted;
  }
  out << text;
}

void emit_text(YAML::Emitter& out, const std::string& text, bool is_plain, Style style) {
  if (style == Style::portable) {
    emit_portable(out, text, is_plain);
    return;
  }
  if (style == Style::block && !is_plain && needs_quotes(text)) {
    out << YAML::DoubleQuoted;
  }
  out << text;
}

void emit(YAML::Emitter& out, const Value& value, Style style) {
  const bool is_inline = style == Style::one_line;
  if (value.is_nothing() && is_inline) {
    out << YAML::Null;
  } else if (value.is_nothing()) {
    // `~` would read back as a name, and the emitter cannot leave a value out.
    out << YAML::SecondaryTag("null") << "";
  } else if (value.is_scalar()) {
    emit_text(out, value.as_text(), value.type() == Value::Type::plain, style);
  } else {
    const bool is_flat = std::ranges::all_of(value.items(), &Value::is_scalar);
    if (is_inline || value.items().empty() || (value.is_list() && is_flat)) {
      out << YAML::Flow;
    }
    out << (value.is_map() ? YAML::BeginMap : YAML::BeginSeq);
    for (const Value& item : value.items()) {
      if (value.is_map()) {
        emit_text(out, item.key(), false, style);
      }
      emit(out, item, style);
    }
    out << (value.is_map() ? YAML::EndMap : YAML::EndSeq);
  }
}

std::string emitted(const Value& value, Style style) {
  YAML::Emitter out;
  emit(out, value, style);
  return out.c_str();
}

} // namespace

std::string to_yaml(const Value& value) { return emitted(value, Style::block) + '\n'; }

std::string to_portable_yaml(const Value& value) { return emitted(value, Style::portable) + '\n'; }

std::string to_inline_yaml(const Value& value) {
  return value.is_scalar() ? value.as_text() : emitted(value, Style::one_line);
}

Value without_folders(Value tree) {
  if (tree.is_scalar() && tree.as_text().starts_with('/')) {
    return Value().append(tree.key(), std::filesystem::path(tree.as_text()).filename().string());
  }
  std::ranges::transform(tree.items(), tree.items().begin(), without_folders);
  return tree;
}

} // namespace qloom::io
