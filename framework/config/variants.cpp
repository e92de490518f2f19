#include "qloom/config/variants.hpp"

#include "qloom/io/yaml.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace qloom::config {
namespace {

void check_count(std::size_t count, const Value& where) {
  if (count > most_variants) {
    where.fail(fmt::format("this passes the limit of {} variants in a study. Sweep fewer values.",
                           most_variants));
  }
}

/// `sweep: {}` and `ablate: null` switch off what an earlier layer asked for.
bool switches_off(const Layer& layer) {
  return layer.path.empty() &&
         (is_null(layer.value) || (!layer.value.is_scalar() && layer.value.items().empty()));
}

void add_axes(Value& grid, const std::string& path, const Value& values) {
  if (values.is_map() && values.find("plugin") == nullptr) {
    for (const Value& entry : values.items()) {
      add_axes(grid, join_path(path, entry.key()), entry);
    }
  } else if (path.empty()) {
    values.fail(
        "'sweep' must be a map such as {learner.discount: [0.9, 0.99]}, or a list of them.");
  } else if (values.as_list().empty()) {
    values.fail(fmt::format("the sweep over '{}' has no values. List at least one.", path));
  } else {
    grid.set(path, values);
  }
}

std::vector<Value> read_grids(const Layers& layers) {
  std::vector<Value> grids{Value::map()};
  for (const Layer& layer : layers) {
    if (switches_off(layer)) {
      grids = {Value::map()};
    } else if (layer.path.empty() && layer.value.is_list()) {
      grids.clear();
      for (const Value& item : layer.value.items()) {
        add_axes(grids.emplace_back(Value::map()), {}, item);
      }
    } else {
      for (Value& grid : grids) {
        add_axes(grid, fmt::format("{}", fmt::join(layer.path, ".")), layer.value);
      }
    }
  }
  return grids;
}

std::vector<Value> cells_of(const Value& grid, const Value& overrides) {
  std::vector<Value> cells{Value::map()};
  for (const Value& axis : grid.items()) {
    if (overrides.find(axis.key()) != nullptr) {
      continue;
    }
    const std::vector<Value> values = axis.as_list();
    check_count(cells.size() * values.size(), axis);
    std::vector<Value> extended;
    for (const Value& cell : cells) {
      for (const Value& value : values) {
        extended.emplace_back(cell).append(axis.key(), value);
      }
    }
    cells = std::move(extended);
  }
  return cells;
}

Value read_ablations(const Layers& layers) {
  Value ablations = Value::map({{"base", Value::map()}});
  const auto add = [&ablations](const std::string& name, const Value& changes) {
    if (name == "base") {
      changes.fail("'base' is the experiment without changes. Give this ablation another name.");
    }
    if (is_null(changes)) {
      ablations.erase(name);
      return;
    }
    Value* earlier = ablations.find(name);
    Value& merged = earlier != nullptr ? *earlier : ablations.append(name, Value::map());
    for (const Value& change : changes.as_map()) {
      merged.set(change.key(), change);
    }
    check_count(ablations.items().size(), changes);
  };
  for (const Layer& layer : layers) {
    if (switches_off(layer)) {
      ablations.items().resize(1);
    } else if (layer.path.empty()) {
      for (const Value& entry : layer.value.as_map()) {
        add(entry.key(), entry);
      }
    } else {
      const std::string key =
          fmt::format("{}", fmt::join(layer.path.begin() + 1, layer.path.end(), "."));
      add(layer.path.front(),
          key.empty() ? layer.value
                      : Value::map({{key, layer.value}}).locate(layer.value.location()));
    }
  }
  return ablations;
}

std::string name_of(const Value& cell, const std::string& ablation, bool has_ablations) {
  std::vector<std::string> parts;
  for (const Value& entry : cell.items()) {
    parts.push_back(fmt::format("{}={}", entry.key(), io::to_inline_yaml(entry)));
  }
  if (has_ablations || parts.empty()) {
    parts.push_back(ablation);
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

} // namespace

std::vector<Changes> expand_variants(const Layers& layers, const Value& overrides) {
  const Value ablations = read_ablations(below(layers, "ablate"));
  std::vector<Changes> variants;
  std::set<std::string> names;
  for (const Value& grid : read_grids(below(layers, "sweep"))) {
    for (const Value& cell : cells_of(grid, overrides)) {
      for (const Value& ablation : ablations.items()) {
        std::string name = name_of(cell, ablation.key(), ablations.items().size() > 1);
        // Joined grids may overlap.
        if (names.insert(name).second) {
          variants.push_back({cell, ablation.key(), ablation, std::move(name)});
        }
      }
      check_count(variants.size(), cell.items().empty() ? ablations : cell.items().front());
    }
  }
  return variants;
}

} // namespace qloom::config
