#include "writers.hpp"

#include <algorithm>
#include <cctype>

// The files of the model checkers PRISM and Storm.
namespace qloom::exporting {
namespace {

enum class Numerals : std::uint8_t { may_lead, may_not_lead };

/// Adds the name as an identifier that is not yet among those taken, as both tools need.
void add_identifier(std::string name, mdp::Names& taken, Numerals numerals) {
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  if (name.empty() || (numerals == Numerals::may_not_lead && name[0] >= '0' && name[0] <= '9')) {
    name.insert(0, "_");
  }
  std::string unique = name;
  for (std::size_t copy = 2; taken.find(unique); ++copy) {
    unique = fmt::format("{}_{}", name, copy);
  }
  taken.intern(unique);
}

mdp::Names action_identifiers(const mdp::Model& model, Numerals numerals) {
  mdp::Names identifiers;
  for (Action action = 0; action < model.action_names.size(); ++action) {
    add_identifier(model.action_names[action], identifiers, numerals);
  }
  return identifiers;
}

/// The task's `init`, `target` and `terminal`, then the model's own labels.
class Labels {
public:
  explicit Labels(const Subject& subject) : by_state_(subject.model.state_count()) {
    const mdp::Task& task = subject.task;
    const auto& own = subject.model.labels;
    add_where("init", [&](State state) { return task.initial[state] > 0; });
    add("deadlock", own.contains("deadlock") ? own.at("deadlock") : std::vector<State>());
    std::vector<State> target;
    if (!task.target.empty()) {
      target = add_where("target", [&](State state) { return task.in_target(state); });
    }
    if (task.terminal != task.target && std::ranges::count(task.terminal, 1) > 0) {
      add_where("terminal", [&](State state) { return task.terminal[state] != 0; });
    }
    for (const auto& [name, states] : own) {
      const bool is_written = name == "init" || name == "deadlock" ||
                              (name == "target" && !task.target.empty() && states == target);
      if (!is_written) {
        add(name, states);
      }
    }
  }

  [[nodiscard]] const std::vector<std::uint32_t>& of(State state) const { return by_state_[state]; }

  /// Each label's name after a space.
  void print_names(State state, TextFile& file) const {
    for (const std::uint32_t label : of(state)) {
      file.print(" {}", names[label]);
    }
  }

  mdp::Names names;

private:
  void add(const std::string& name, const std::vector<State>& states) {
    for (const State state : states) {
      by_state_[state].push_back(names.size());
    }
    add_identifier(name, names, Numerals::may_not_lead);
  }

  template <class Holds> std::vector<State> add_where(const std::string& name, Holds holds) {
    std::vector<State> states;
    for (State state = 0; state < by_state_.size(); ++state) {
      if (holds(state)) {
        states.push_back(state);
      }
    }
    add(name, states);
    return states;
  }

  std::vector<std::vector<std::uint32_t>> by_state_;
};

/// The model's costs and rewards; with neither, 1 a step, whose sum is the number of steps.
std::vector<std::string> reward_structures(const mdp::Model& model) {
  std::vector<std::string> names;
  if (!model.cost.empty()) {
    names.emplace_back("cost");
  }
  if (!model.reward.empty()) {
    names.emplace_back("reward");
  }
  return names.empty() ? std::vector<std::string>{"steps"} : names;
}

double reward_of(const mdp::Model& model, std::string_view structure, mdp::Choice choice,
                 std::uint32_t transition) {
  if (structure == "steps") {
    return 1;
  }
  return structure == "cost" ? model.cost[choice] : model.reward[transition];
}

double expected_reward(const mdp::Model& model, std::string_view structure, mdp::Choice choice) {
  if (structure != "reward") {
    return reward_of(model, structure, choice, 0);
  }
  double sum = 0;
  for (const std::uint32_t transition : model.transitions(choice)) {
    sum += model.probability[transition] * model.reward[transition];
  }
  return sum;
}

/// The rows `from [choice] to` of either tool's explicit files, each ended by `end_row`.
template <class EndRow> void print_rows(const Subject& subject, TextFile& file, EndRow end_row) {
  const mdp::Model& model = subject.model;
  subject.for_each_transition([&](State state, mdp::Choice choice, std::uint32_t transition) {
    if (subject.is_chain()) {
      file.print("{} {}", state, model.next[transition]);
    } else {
      file.print("{} {} {}", state, choice - model.first_choice[state], model.next[transition]);
    }
    end_row(choice, transition);
  });
}

void print_reward_rows(const Subject& subject, std::string_view structure, TextFile& file) {
  print_rows(subject, file, [&](mdp::Choice choice, std::uint32_t transition) {
    file.print(" {}\n", reward_of(subject.model, structure, choice, transition));
  });
}

/// The first structure's file is named like the model's.
std::string reward_suffix(const std::vector<std::string>& structures, const std::string& structure,
                          std::string_view ending) {
  return fmt::format("{}{}", structure == structures.front() ? "" : "-" + structure, ending);
}

void write_prism_labels(const Subject& subject, Files& files) {
  const Labels labels(subject);
  TextFile file(files.path(".lab"));
  for (std::uint32_t label = 0; label < labels.names.size(); ++label) {
    file.print("{}{}=\"{}\"", label == 0 ? "" : " ", label, labels.names[label]);
  }
  for (const State state : subject.model.states()) {
    if (!labels.of(state).empty()) {
      file.print("\n{}:", state);
    }
    for (const std::uint32_t label : labels.of(state)) {
      file.print(" {}", label);
    }
  }
  file.print("\n");
  file.commit();
}

void write_storm_labels(const Subject& subject, Files& files) {
  const Labels labels(subject);
  TextFile file(files.path("-storm.lab"));
  file.print("#DECLARATION\n");
  for (std::uint32_t label = 0; label < labels.names.size(); ++label) {
    file.print("{}{}", label == 0 ? "" : " ", labels.names[label]);
  }
  file.print("\n#END\n");
  for (const State state : subject.model.states()) {
    if (!labels.of(state).empty()) {
      file.print("{}", state);
      labels.print_names(state, file);
      file.print("\n");
    }
  }
  file.commit();
}

} // namespace

void write_prism(const Subject& subject, Files& files) {
  const mdp::Model& model = subject.model;
  const std::string counts =
      subject.is_chain() ? fmt::format("{} {}\n", model.state_count(), subject.transition_count())
                         : fmt::format("{} {} {}\n", model.state_count(), subject.choice_count(),
                                       subject.transition_count());
  const mdp::Names actions = action_identifiers(model, Numerals::may_not_lead);
  TextFile transitions(files.path(".tra"));
  transitions.print("{}", counts);
  print_rows(subject, transitions, [&](mdp::Choice choice, std::uint32_t transition) {
    transitions.print(" {} {}\n", model.probability[transition], actions[model.action[choice]]);
  });
  transitions.commit();
  write_prism_labels(subject, files);

  const std::vector<std::string> structures = reward_structures(model);
  for (const std::string& structure : structures) {
    TextFile rewards(files.path(reward_suffix(structures, structure, ".trew")));
    rewards.print("# Reward structure \"{}\"\n# Transition rewards\n{}", structure, counts);
    print_reward_rows(subject, structure, rewards);
    rewards.commit();
  }
}

void write_storm(const Subject& subject, Files& files) {
  TextFile transitions(files.path("-storm.tra"));
  transitions.print("{}\n", subject.is_chain() ? "dtmc" : "mdp");
  print_rows(subject, transitions, [&](mdp::Choice /*choice*/, std::uint32_t transition) {
    transitions.print(" {}\n", subject.model.probability[transition]);
  });
  transitions.commit();
  write_storm_labels(subject, files);

  const std::vector<std::string> structures = reward_structures(subject.model);
  for (const std::string& structure : structures) {
    TextFile rewards(files.path("-storm" + reward_suffix(structures, structure, ".trans.rew")));
    print_reward_rows(subject, structure, rewards);
    rewards.commit();
  }
}

void write_drn(const Subject& subject, Files& files) {
  const mdp::Model& model = subject.model;
  const Labels labels(subject);
  const mdp::Names actions = action_identifiers(model, Numerals::may_lead);
  const std::vector<std::string> structures = reward_structures(model);
  const bool has_two = structures.size() == 2;
  TextFile file(files.path(".drn"));
  file.print("// Exported by qloom\n@type: {}\n@parameters\n\n@reward_models\n{}{}\n"
             "@nr_states\n{}\n@nr_choices\n{}\n@model\n",
             subject.is_chain() ? "DTMC" : "MDP", structures.front(),
             has_two ? " " + structures.back() : "", model.state_count(), subject.choice_count());
  for (const State state : model.states()) {
    file.print("state {} {}", state, has_two ? "[0, 0]" : "[0]");
    labels.print_names(state, file);
    for (const mdp::Choice choice : subject.choices(state)) {
      file.print("\n\taction {} ", actions[model.action[choice]]);
      for (const std::string& structure : structures) {
        file.print("{}{}", structure == structures.front() ? "[" : ", ",
                   expected_reward(model, structure, choice));
      }
      file.print("]");
      for (const std::uint32_t transition : model.transitions(choice)) {
        file.print("\n\t\t{} : {}", model.next[transition], model.probability[transition]);
      }
    }
    file.print("\n");
  }
  file.commit();
}

} // namespace qloom::exporting
