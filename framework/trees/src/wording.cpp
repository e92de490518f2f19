#include "qloom/trees/files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace qloom::trees {
namespace {

/// What the tests on a path say of one input: it is above `above`, and at most `at_most`.
struct Condition {
  std::size_t input = 0;
  double above = -HUGE_VAL;
  double at_most = HUGE_VAL;
  std::optional<double> equals{};
  std::vector<double> differs{};
};
using Path = std::vector<Condition>;

Path extended(Path path, const Test& test, bool holds) {
  const auto known = std::ranges::find(path, test.input, &Condition::input);
  Condition& condition = known != path.end() ? *known : path.emplace_back(test.input);
  if (test.is_equality && holds) {
    condition.equals = test.value;
  } else if (test.is_equality) {
    condition.differs.push_back(test.value);
  } else if (holds) {
    condition.at_most = std::min(condition.at_most, test.value);
  } else {
    condition.above = std::max(condition.above, test.value);
  }
  return path;
}

/// Makes `x<=2 & x!=2` into `x<=1`.
Condition tightened(Condition whole) {
  while (std::erase(whole.differs, whole.at_most) > 0) {
    --whole.at_most;
  }
  while (std::erase(whole.differs, whole.above + 1) > 0) {
    ++whole.above;
  }
  return whole;
}

std::string show(const Condition& condition, const Input& input, const Environment& environment) {
  const auto [place, above, at_most, equals, differs] =
      input.type == Input::Type::integer ? tightened(condition) : condition;
  const auto compare = [&](const char* relation, double value) {
    return input.name + relation +
           (input.source == Input::Source::state ? environment.state_name(static_cast<State>(value))
                                                 : fmt::to_string(value));
  };
  if (input.type == Input::Type::truth && (equals || !differs.empty())) {
    const bool is_true = equals ? *equals != 0 : differs[0] == 0;
    return (is_true ? "" : "!") + input.name;
  }
  if (equals || (input.type == Input::Type::integer && at_most - above == 1)) {
    return compare("=", equals.value_or(at_most));
  }
  std::vector<std::string> parts;
  if (std::isfinite(above)) {
    parts.push_back(compare(">", above));
  }
  if (std::isfinite(at_most)) {
    parts.push_back(compare("<=", at_most));
  }
  for (const double value : differs) {
    if (value > above && value <= at_most) {
      parts.push_back(compare("!=", value));
    }
  }
  return fmt::to_string(fmt::join(parts, " & "));
}

std::string show(const Path& path, const Tree& tree, const Environment& environment) {
  std::vector<std::string> parts;
  for (const Condition& condition : path) {
    parts.push_back(show(condition, tree.inputs[condition.input], environment));
  }
  return fmt::to_string(fmt::join(parts, " & "));
}

std::string show(const Node& leaf, const std::function<std::string(Action)>& describe) {
  std::vector<std::string> actions(leaf.actions.size());
  std::ranges::transform(leaf.actions, actions.begin(), describe);
  return actions.empty() ? "the first legal action" : fmt::to_string(fmt::join(actions, ", else "));
}

std::string in_quotes(std::string_view label) {
  std::string text = "\"";
  for (const char letter : label) {
    if (letter == '&') {
      text += "&amp;"; // Graphviz reads entities even in a plain label.
    } else {
      text += letter == '"' || letter == '\\' ? "\\" : "";
      text += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
    }
  }
  return text + '"';
}

} // namespace

std::vector<std::string> Wording::rules(const Tree& tree) const {
  std::vector<std::pair<std::string, std::string>> leaves;
  const auto walk = [&](const auto& self, const Node& node, const Path& path) -> void {
    if (node.is_leaf()) {
      leaves.emplace_back(show(node, describe_), show(path, tree, environment_));
    } else {
      self(self, node.yes(), extended(path, node.test, true));
      self(self, node.no(), extended(path, node.test, false));
    }
  };
  walk(walk, tree.root, {});
  std::ranges::stable_sort(leaves, {},
                           [](const auto& leaf) { return std::string_view(leaf.first); });
  std::vector<std::string> lines;
  for (const auto& [actions, condition] : leaves) {
    lines.push_back(condition.empty() ? "always " + actions : actions + " when " + condition);
  }
  return lines;
}

Graph Wording::graph(const Tree& tree) const {
  Graph drawn{.title = "The decision tree", .frames = {{}}};
  const auto walk = [&](const auto& self, const Node& node) -> void {
    const std::size_t place = drawn.nodes.size();
    drawn.nodes.push_back({node.is_leaf() ? show(node, describe_)
                                          : show(extended({}, node.test, true), tree, environment_),
                           node.is_leaf()});
    for (const Node& branch : node.branches) {
      drawn.frames[0].edges.push_back({.from = place,
                                       .to = drawn.nodes.size(),
                                       .label = &branch == &node.yes() ? "yes" : "no"});
      self(self, branch);
    }
  };
  walk(walk, tree.root);
  return drawn;
}

std::string to_dot(const Graph& graph) {
  std::string text = "digraph tree {\n  ordering=out;\n";
  for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
    text += fmt::format("  n{} [label={}{}];\n", i, in_quotes(graph.nodes[i].name),
                        graph.nodes[i].highlighted ? ", shape=box" : "");
  }
  for (const Graph::Edge& edge : graph.frames.front().edges) {
    text += fmt::format("  n{} -> n{} [label={}];\n", edge.from, edge.to, in_quotes(edge.label));
  }
  return text + "}\n";
}

} // namespace qloom::trees
