// A model in any format, with its labels, rewards and targets, and a table or a tree that controls
// it.
#include "input.hpp"
#include "pfsm/state_sets.hpp"
#include <qloom/formats/reading.hpp>

#include <qloom/controllers/table.hpp>
#include <qloom/mdp/make_task.hpp>
#include <qloom/trees/files.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace qloom::fuzz {
namespace {

template <class Items> bool ascends_below(const Items& items, std::size_t end) {
  return std::ranges::adjacent_find(items, std::greater_equal()) == items.end() &&
         (items.empty() || items.back() < end);
}

bool are_finite(const std::vector<double>& numbers) {
  return std::ranges::all_of(numbers, [](double number) { return std::isfinite(number); });
}

void check_choice(const mdp::Model& model, mdp::Choice choice) {
  std::vector<State> next;
  double sum = 0;
  for (const std::uint32_t transition : model.transitions(choice)) {
    require(model.probability[transition] > 0);
    sum += model.probability[transition];
    next.push_back(model.next[transition]);
  }
  std::ranges::sort(next);
  require(ascends_below(next, model.state_count()));
  require(std::abs(sum - 1) < 1e-9);
}

void check_model(const mdp::Model& model) {
  require(model.state_count() > 0 && model.state_names.size() == model.state_count());
  require(model.first_choice.back() == model.action.size());
  require(model.first_transition.size() == model.action.size() + 1);
  require(model.first_transition.back() == model.next.size());
  require(model.probability.size() == model.next.size());
  require(model.reward.empty() || model.reward.size() == model.next.size());
  require(model.cost.empty() || model.cost.size() == model.action.size());
  require(are_finite(model.reward) && are_finite(model.cost));
  for (const auto& [name, rewards] : model.reward_structures) {
    const std::vector<double>& values = name == model.cost_name ? model.cost : rewards;
    require(!name.empty() && values.size() == model.action.size() && are_finite(values));
  }
  for (const State state : model.states()) {
    require(!model.legal(state).empty());
    require(ascends_below(model.legal(state), model.action_names.size()));
  }
  for (mdp::Choice choice = 0; choice < model.action.size(); ++choice) {
    check_choice(model, choice);
  }
  for (const auto& [name, states] : model.labels) {
    require(ascends_below(states, model.state_count()));
  }
  require(
      std::ranges::all_of(model.initial, [&](State state) { return state < model.state_count(); }));
}

mdp::Model read_model(const Input& input, const Value& settings) {
  formats::Reading reading{.path = input.path(input.first_ending()),
                           .labels_path = input.path("lab"),
                           .variables_path = input.path("sta"),
                           .reward_model = settings["reward_model"]};
  for (const char* ending : {"srew", "trew", "state.rew", "trans.rew"}) {
    if (input.has(ending)) {
      reading.reward_paths.push_back(input.path(ending));
    }
  }
  pfsm::note_names(settings, reading);
  return formats::read_model(reading);
}

mdp::Task make_task(mdp::Model model, const Value& settings) {
  mdp::TaskSettings task;
  task.target = settings["target"];
  task.initial = settings["initial"];
  if (settings["task"].is_scalar()) {
    task.kind =
        settings["task"].as_text() == "stay" ? mdp::Task::Kind::stay : mdp::Task::Kind::reach;
  }
  if (settings["restrict"].is_scalar()) {
    task.restriction = mdp::TaskRules::Restriction::finite_time;
  }
  pfsm::define_labels(settings["labels"], model);
  return mdp::make_task(std::move(model), task);
}

/// As much of an environment as a table or a tree needs.
class Listed final : public Environment {
public:
  explicit Listed(const mdp::Task& task)
      : task_(task), spaces_{.actions = task.model->action_names.size(),
                             .states = task.model->state_count(),
                             .has_target = !task.target.empty()} {}

  [[nodiscard]] const Spaces& spaces() const override { return spaces_; }
  void reset(Observation& /*first*/) override {}
  Step step(Action /*action*/, Observation& /*next*/) override { return {}; }
  [[nodiscard]] std::string action_name(Action action) const override {
    return task_.model->action_names[action];
  }
  [[nodiscard]] std::string state_name(State state) const override {
    return task_.model->state_names[state];
  }
  [[nodiscard]] const mdp::Task* task() const override { return &task_; }

private:
  const mdp::Task& task_;
  Spaces spaces_;
};

void check_policy(const std::string& path, const mdp::Task& task) {
  Listed environment(task);
  const goals::Goal goal({environment}, {.time_limit = 10});
  const std::unique_ptr<Controller> table = controllers::read_table(
      path, {.environment = environment, .goal = [&]() -> const goals::Goal& { return goal; }});
  Decision decision;
  for (const State state : task.machine().states()) {
    table->decide({.model_state = state}, decision);
    for (const WeightedAction& taken : decision) {
      require(taken.probability > 0 &&
              task.machine().choice_of(state, taken.action) != mdp::no_choice);
    }
  }
}

void check_tree(const std::string& path, const mdp::Task& task) {
  const Listed environment(task);
  const trees::Tree tree = trees::read_json(path, {.environment = environment});
  const trees::Wording wording(environment,
                               [&](Action one) { return environment.action_name(one); });
  require(wording.rules(tree).size() == tree.root.leaves());
  require(!trees::to_json(tree, environment).empty() && !trees::to_c(tree, environment).empty());
}

} // namespace

void read_input(const Input& input) {
  constexpr std::string_view endings[]{"csv", "csv.gz", "yaml", "tra", "pexp", "drn", "stp"};
  if (std::ranges::find(endings, input.first_ending()) == std::end(endings)) {
    return;
  }
  const Value settings = input.settings();
  mdp::Model model = read_model(input, settings);
  check_model(model);
  const mdp::Task task = make_task(std::move(model), settings);
  if (task.unrestricted) {
    check_model(*task.model);
  }
  require(std::abs(std::accumulate(task.initial.begin(), task.initial.end(), 0.0) - 1) < 1e-6);
  if (input.has("policy")) {
    check_policy(input.path("policy"), task);
  }
  if (input.has("tree")) {
    check_tree(input.path("tree"), task);
  }
}

} // namespace qloom::fuzz
