#include "qloom/config/layers.hpp"

#include "qloom/io/yaml.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

namespace qloom::config {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t deepest_include = 16;
constexpr std::size_t max_includes = 256;
constexpr std::size_t longest_path = 32;

constexpr std::string_view if_a_model =
    "If this file is a model, name it under `environment.model` in an experiment.";

Value read_document(const fs::path& path) try {
  return io::read_yaml(path);
} catch (const InputError& error) {
  if (path.extension() == ".yaml" || path.extension() == ".yml") {
    throw;
  }
  throw InputError(fmt::format("{} {}", error.what(), if_a_model));
}

class IncludeReader {
public:
  void read(const std::string& path) {
    Value document = read_document(path);
    open_.push_back(fs::weakly_canonical(fs::absolute(path)));
    add(std::move(document));
    open_.pop_back();
  }

  void add(Value document) {
    if (!document.is_map()) {
      document.fail(fmt::format(
          "an experiment must be a map with keys such as 'environment' and 'learner'. {}",
          if_a_model));
    }
    for (const Value& include : document["include"].as_list()) {
      read(checked_path(include));
    }
    document.erase("include");
    add_layers(layers, document);
  }

  Layers layers;

private:
  std::string checked_path(const Value& include) {
    const std::string path = include.as_path();
    if (std::error_code unreadable; !fs::is_regular_file(path, unreadable)) {
      include.fail(fmt::format("there is no file {}. An include is relative to the file that "
                               "names it.",
                               path));
    }
    if (std::ranges::find(open_, path) != open_.end()) {
      include.fail(fmt::format("{} includes itself by way of this line. Break the cycle.", path));
    }
    if (open_.size() > deepest_include || ++included_ > max_includes) {
      include.fail(fmt::format("this passes the limit of {} includes, {} deep.", max_includes,
                               deepest_include));
    }
    return fs::proximate(path);
  }

  std::vector<std::string> open_;
  std::size_t included_ = 0;
};

std::vector<std::string> split_path(const Value& entry) {
  std::vector<std::string> path(1);
  for (const char letter : entry.key()) {
    if (letter == '.') {
      path.emplace_back();
    } else {
      path.back() += letter;
    }
  }
  if (path.size() > longest_path) {
    entry.fail(fmt::format("this key passes the limit of {} parts.", longest_path));
  }
  return path;
}

/// Unlike an empty section, `null` takes back what earlier layers put in it.
bool is_explicit_null(const Value& value) { return !value.is_nothing() && is_null(value); }

Value parse_override_value(const std::string& text, const Location& origin) {
  // A lone word is kept as typed, since file names may hold characters that YAML reserves.
  if (text.empty() || text.find_first_of("[{\"'") == 0) {
    return io::parse_yaml(text, origin);
  }
  return Value::plain(text).locate(origin);
}

} // namespace

Layers read_layers(const std::string& path) {
  IncludeReader reader;
  reader.read(path);
  return std::move(reader.layers);
}

Layers layers_of(Value document) {
  IncludeReader reader;
  reader.add(std::move(document));
  return std::move(reader.layers);
}

Value parse_overrides(std::span<const std::string> arguments) {
  Value overrides = Value::map();
  for (const std::string& argument : arguments) {
    const Location origin{std::make_shared<Source>(
        Source{fmt::format("command line ({})", argument), fs::current_path()})};
    const std::size_t equals = argument.find('=');
    if (equals == 0 || equals == std::string::npos) {
      throw InputError(origin, "write an override as KEY=VALUE, such as train.steps=5000.");
    }
    overrides.set(argument.substr(0, equals),
                  parse_override_value(argument.substr(equals + 1), origin));
  }
  return overrides;
}

void add_layers(Layers& layers, const Value& assignments) {
  const int rank = layers.empty() ? 0 : layers.back().rank + 1;
  const auto first = static_cast<std::ptrdiff_t>(layers.size());
  for (const Value& entry : assignments.as_map()) {
    layers.push_back({split_path(entry), entry, rank});
  }
  // Choosing a plugin resets its parameters, so it comes first in whatever order it was typed.
  std::ranges::stable_sort(layers.begin() + first, layers.end(), {}, [](const Layer& layer) {
    return layer.path.size() - (layer.path.back() == "plugin" ? 1 : 0);
  });
}

Layers below(const Layers& layers, std::string_view key) {
  Layers found;
  for (const Layer& layer : layers) {
    if (layer.path.empty()) {
      if (const Value* entry = layer.value.find(key)) {
        found.push_back({{}, *entry, layer.rank});
      } else if (is_explicit_null(layer.value)) {
        found.clear();
      }
    } else if (layer.path.front() == key) {
      found.push_back({{layer.path.begin() + 1, layer.path.end()}, layer.value, layer.rank});
    }
  }
  return found;
}

Value assigned_keys(const Layers& layers) {
  constexpr std::size_t max_keys = 1000;
  Value keys = Value::map();
  const auto note = [&](std::string_view key, const Value& value) {
    keys.set(key, Value()).locate(value.location());
    if (keys.items().size() > max_keys) {
      value.fail(fmt::format("this passes the limit of {} keys in one section.", max_keys));
    }
  };
  for (const Layer& layer : layers) {
    if (!layer.path.empty()) {
      note(layer.path.front(), layer.value);
    } else if (is_explicit_null(layer.value)) {
      keys = Value::map();
    } else {
      for (const Value& entry : layer.value.as_map()) {
        note(entry.key(), entry);
      }
    }
  }
  return keys;
}

Value last_value(const Layers& layers) {
  Value whole;
  for (const Layer& layer : layers) {
    if (layer.path.empty()) {
      whole = layer.value;
      continue;
    }
    Value* parent = &whole.locate(layer.value.location());
    for (const std::string& key : std::span(layer.path).first(layer.path.size() - 1)) {
      Value* entry = parent->find(key);
      parent = entry != nullptr ? entry : &parent->append(key, {}).locate(whole.location());
    }
    parent->set(layer.path.back(), layer.value);
  }
  return whole;
}

bool is_null(const Value& value) {
  if (value.type() != Value::Type::plain) {
    return value.is_nothing();
  }
  const std::string& text = value.as_text();
  return text == "null" || text == "Null" || text == "NULL" || text == "~";
}

std::string join_path(std::string_view parent, std::string_view key) {
  return parent.empty() ? std::string(key) : fmt::format("{}.{}", parent, key);
}

} // namespace qloom::config
