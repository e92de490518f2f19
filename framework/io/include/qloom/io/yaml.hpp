#pragma once

#include "qloom/sdk/value.hpp"

#include <string>
#include <string_view>

namespace qloom::io {

/// Bounds on a YAML document, past which it is refused.
struct YamlLimits {
  std::size_t bytes = std::size_t{4} << 20U;
  std::size_t nodes = 1'000'000; ///< With aliases expanded.
  std::size_t depth = 64;
};

/// One document, with anchors and `<<` merged. A key given twice is an InputError.
Value read_yaml(const std::string& path, const YamlLimits& limits = {});
/// `origin.line` is the line on which the text starts, or 0 to give no lines.
Value parse_yaml(std::string_view text, const Location& origin, const YamlLimits& limits = {});

/// As a document. Trials' identities are digests of this text, so its form must stay.
std::string to_yaml(const Value& value);
/// For a file, which readers of YAML 1.1 and 1.2 then read alike. An unquoted scalar that they
/// could take for something else, such as 011, becomes `!!str "011"`, which reads back here as
/// unquoted.
std::string to_portable_yaml(const Value& value);
/// On one line, without quotes where none are needed.
std::string to_inline_yaml(const Value& value);

/// With each absolute path cut down to its file's name, for what is stored or shown to others.
Value without_folders(Value tree);

} // namespace qloom::io
