#include "qloom/trees/files.hpp"

#include "qloom/io/json.hpp"
#include "qloom/io/yaml.hpp"

#include <fmt/format.h>

namespace qloom::trees {
namespace {

constexpr int version = 1;

Value written_value(const Input& input, double value, const Environment& environment) {
  if (input.source == Input::Source::state) {
    return environment.state_name(static_cast<State>(value));
  }
  return input.type == Input::Type::truth ? Value(value != 0) : Value(value);
}

Value written(const Node& node, const Tree& tree, const Environment& environment) {
  if (node.is_leaf()) {
    Value actions = Value::list();
    for (const Action action : node.actions) {
      actions.push(environment.action_name(action));
    }
    return Value::map({{"actions", actions}});
  }
  const Input& input = tree.inputs[node.test.input];
  Value test = Value::map({{"variable", input.name}});
  test.append(node.test.is_equality ? "equals" : "at_most",
              written_value(input, node.test.value, environment));
  test.append("yes", written(node.yes(), tree, environment));
  test.append("no", written(node.no(), tree, environment));
  return test;
}

class Reader {
public:
  Reader(const Plant& plant, const std::vector<Input>& inputs)
      : inputs_(inputs), actions_(plant.action_names()) {
    for (const Input& input : inputs) {
      input_names_.intern(input.name);
      for (State state = 0;
           input.source == Input::Source::state && state < plant.environment.spaces().states;
           ++state) {
        states_.intern(plant.environment.state_name(state));
      }
    }
  }

  [[nodiscard]] Node read(const Value& written, std::size_t depth = 0) const {
    Node node;
    if (written.is_map() && written.find("actions") != nullptr) {
      written.allow_keys({"actions"});
      for (const Value& name : written["actions"].as_list()) {
        node.actions.push_back(resolve(actions_, name, "action"));
      }
      return node;
    }
    written.allow_keys({"variable", "at_most", "equals", "yes", "no", "actions"});
    if (depth == Node::max_depth) {
      written.fail(fmt::format("a path of a tree can have at most {} tests.", Node::max_depth));
    }
    node.test = read_test(written);
    node.branches.push_back(read(written.at("yes"), depth + 1));
    node.branches.push_back(read(written.at("no"), depth + 1));
    return node;
  }

private:
  static std::uint32_t resolve(const mdp::Names& names, const Value& name, const char* noun) {
    return names.resolve(name.as_text(), noun, name.location());
  }

  [[nodiscard]] Test read_test(const Value& written) const {
    Test test{resolve(input_names_, written.at("variable"), "observed variable"),
              written.find("equals") != nullptr};
    if (test.is_equality == (written.find("at_most") != nullptr)) {
      written.fail("a test needs either 'at_most' or 'equals'.");
    }
    const Value& value = written[test.is_equality ? "equals" : "at_most"];
    if (const Input& input = inputs_[test.input]; input.source == Input::Source::state) {
      test.value = resolve(states_, value, "state");
    } else if (input.type == Input::Type::truth) {
      test.value = value.as_truth() ? 1 : 0;
    } else {
      test.value = value.as_number();
    }
    return test;
  }

  const std::vector<Input>& inputs_;
  mdp::Names input_names_;
  mdp::Names actions_;
  mdp::Names states_;
};

} // namespace

std::string to_json(const Tree& tree, const Environment& environment) {
  Value file = Value::map({{"version", version},
                           {"actions", Value::list(action_names_of(environment))},
                           {"takes_holding_actions", tree.takes_holding_actions}});
  file.append("tree", written(tree.root, tree, environment));
  return io::to_json(file, 1) + '\n';
}

Tree read_json(const std::string& path, const Plant& plant) {
  // JSON is YAML, whose reader keeps the lines for messages.
  const Value file = io::read_yaml(path, {.bytes = 16U << 20U, .depth = Node::max_depth + 8});
  if (!file.is_map() || file.find("tree") == nullptr) {
    throw InputError(Location::in_file(path),
                     "this is not a decision tree: it has no key 'tree'. Give the .json file that "
                     "the analysis `tree` wrote.");
  }
  if (const Value* given = file.find("version");
      given != nullptr && given->as_integer() != version) {
    given->fail(fmt::format("this qloom reads trees of version {}. Use a newer one.", version));
  }
  file.allow_keys({"version", "actions", "takes_holding_actions", "tree"});
  const Value* holds = file.find("takes_holding_actions");
  Tree tree{.inputs = inputs_of(plant, true),
            .takes_holding_actions = holds != nullptr && holds->as_truth()};
  tree.root = Reader(plant, tree.inputs).read(file["tree"]);
  return tree;
}

} // namespace qloom::trees
