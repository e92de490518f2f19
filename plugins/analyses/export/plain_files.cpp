#include "writers.hpp"

#include <qloom/io/csv_writer.hpp>

#include <utility>

namespace qloom::exporting {
namespace {

/// For a quoted DOT label, in which Graphviz expands backslashes and HTML entities.
std::string escaped(std::string_view name) {
  std::string text;
  for (const char letter : name) {
    if (letter == '"' || letter == '\\') {
      text += '\\';
    }
    text += letter == '&' ? std::string_view("&amp;") : std::string_view(&letter, 1);
  }
  return text;
}

} // namespace

void write_csv(const Subject& subject, Files& files) {
  const mdp::Model& model = subject.model;
  std::vector<std::string> columns{"state", "action", "next", "probability"};
  if (!model.reward.empty()) {
    columns.emplace_back("reward");
  }
  if (!model.cost.empty()) {
    columns.emplace_back("cost");
  }
  io::CsvWriter table(files.path(".csv"), columns);
  subject.for_each_transition([&](State state, mdp::Choice choice, std::uint32_t transition) {
    table.row(model.state_names[state], model.action_names[model.action[choice]],
              model.state_names[model.next[transition]], model.probability[transition]);
    if (!model.reward.empty()) {
      table.number(model.reward[transition]);
    }
    if (!model.cost.empty()) {
      table.number(model.cost[choice]);
    }
  });
  table.commit();
}

void write_dot(const Subject& subject, Files& files) {
  const mdp::Model& model = subject.model;
  TextFile file(files.path(".dot"));
  file.print("digraph {} {{\n  rankdir=LR;\n  node [shape=circle];\n",
             subject.is_chain() ? "closed_loop" : "model");
  for (const State state : model.states()) {
    file.print("  {} [label=\"{}\"{}{}];\n", state, escaped(model.state_names[state]),
               subject.task.in_target(state) ? ", shape=doublecircle" : "",
               subject.task.initial[state] > 0 ? ", style=bold" : "");
  }
  subject.for_each_transition([&](State state, mdp::Choice choice, std::uint32_t transition) {
    file.print("  {} -> {} [label=\"{}: {:g}\"];\n", state, model.next[transition],
               escaped(model.action_names[model.action[choice]]), model.probability[transition]);
  });
  file.print("}}\n");
  file.commit();
}

void write_stp(const Subject& subject, Files& files) {
  const mdp::Model& model = subject.model;
  const std::size_t states = model.state_count();
  const std::size_t inputs = subject.is_chain() ? 1 : model.action_names.size();
  std::vector<std::vector<std::pair<std::size_t, double>>> rows(states);
  subject.for_each_transition([&](State state, mdp::Choice choice, std::uint32_t transition) {
    const std::size_t input = subject.is_chain() ? 0 : model.action[choice];
    rows[model.next[transition]].emplace_back((input * states) + state,
                                              model.probability[transition]);
  });
  TextFile file(files.path(".stp"));
  std::vector<double> dense;
  for (const auto& row : rows) {
    dense.assign(inputs * states, 0);
    for (const auto& [column, probability] : row) {
      dense[column] = probability;
    }
    for (std::size_t column = 0; column < dense.size(); ++column) {
      file.print("{}{}", dense[column], column + 1 < dense.size() ? ' ' : '\n');
    }
  }
  file.commit();
}

void write_names(const mdp::Names& names, const std::string& noun, Files& files) {
  io::CsvWriter table(files.path(fmt::format("-{}s.csv", noun)), {"number", noun});
  for (std::uint32_t number = 0; number < names.size(); ++number) {
    table.row(number, names[number]);
  }
  table.commit();
}

} // namespace qloom::exporting
