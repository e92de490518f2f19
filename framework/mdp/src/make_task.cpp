#include "qloom/mdp/make_task.hpp"

#include "qloom/mdp/distribution.hpp"
#include "qloom/mdp/graph.hpp"
#include "qloom/mdp/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace qloom::mdp {
namespace {

StateSet resolve_some(const Model& model, const Value& names, std::string_view parameter) {
  StateSet set = model.resolve_set(names);
  if (!has_member(set)) {
    names.fail(fmt::format("'{}' holds no state. Name a state, or a label that some state has.",
                           parameter));
  }
  return set;
}

std::vector<double> uniform_over(const StateSet& set) {
  const double share = 1 / static_cast<double>(std::count(set.begin(), set.end(), 1));
  std::vector<double> probabilities(set.size());
  std::transform(set.begin(), set.end(), probabilities.begin(),
                 [&](std::uint8_t member) { return member * share; });
  return probabilities;
}

/// A label's probability is shared among its states.
void add_probability(const Model& model, const Value& entry, std::vector<double>& probabilities) {
  const double probability = entry.as_number();
  if (probability < 0 || probability > 1) {
    entry.fail(fmt::format("the initial probability of '{}' must be from 0 to 1, not {}.",
                           entry.key(), entry.as_text()));
  }
  const std::optional<State> named = model.state_names.find(entry.key());
  if (named && !model.labels.contains(entry.key())) {
    probabilities[*named] += probability;
    return;
  }
  const std::vector<double> shares =
      uniform_over(resolve_some(model, Value(entry.key()).locate(entry.location()), entry.key()));
  for (const State state : model.states()) {
    probabilities[state] += probability * shares[state];
  }
}

std::vector<double> resolve_initial(const Model& model, const Value& initial) {
  if (initial.is_nothing()) {
    return {};
  }
  if (!initial.is_map()) {
    return uniform_over(resolve_some(model, initial, "initial"));
  }
  std::vector<double> probabilities(model.state_count());
  for (const Value& entry : initial.as_map()) {
    add_probability(model, entry, probabilities);
  }
  normalize(probabilities,
            [&](const std::string& fault) { initial.fail("in 'initial', " + fault); });
  return probabilities;
}

std::vector<double> default_initial(const Model& model, const Task& task) {
  StateSet initial_states(model.state_count());
  for (const State state : model.initial) {
    initial_states[state] = 1;
  }
  if (model.initial.empty()) {
    for (const State state : model.states()) {
      initial_states[state] = task.in_target(state) ? 0 : 1;
    }
  }
  if (!has_member(initial_states)) {
    initial_states.assign(initial_states.size(), 1);
  }
  return uniform_over(initial_states);
}

void narrow_target(const Model& model, Task& task) {
  const StateSet held = holdable_subset(ChoiceGraph(model), all_choices(model), task.target);
  if (!has_member(held)) {
    task.refusal = describe_unholdable(list_states(model, task.target));
  }
  task.named_target = std::exchange(task.target, held);
  task.holding.assign(model.state_count(), no_action);
  for (const State state : model.states()) {
    for (const Choice choice : model.choices(state)) {
      if (held[state] != 0 && stays_in(model, choice, held)) {
        task.holding[state] = model.action[choice];
        break;
      }
    }
  }
}

void copy_choice(const Model& from, Choice choice, Model& to) {
  for (const std::uint32_t transition : from.transitions(choice)) {
    to.add_transition(from.next[transition], from.probability[transition]);
    if (!from.reward.empty()) {
      to.reward.push_back(from.reward[transition]);
    }
  }
  if (!from.cost.empty()) {
    to.cost.push_back(from.cost[choice]);
  }
  for (const auto& [name, rewards] : from.reward_structures) {
    std::vector<double>& kept = to.reward_structures[name];
    if (!rewards.empty()) {
      kept.push_back(rewards[choice]);
    }
  }
  to.close_choice(from.action[choice]);
}

/// Each state's rank, and the choices that lower it.
struct Progress {
  std::vector<std::uint32_t> rank;
  ChoiceSet lowers;
};

Progress sure_progress(const ChoiceGraph& graph, const StateSet& target) {
  const Model& model = graph.model();
  Progress found{find_ranks(graph, all_choices(model), target).rank};
  for (Choice choice = 0; choice < model.action.size(); ++choice) {
    const auto is_lower = [&](State to) {
      return found.rank[to] < found.rank[graph.owner(choice)];
    };
    found.lowers.push_back(std::ranges::all_of(successors(model, choice), is_lower) ? 1 : 0);
  }
  return found;
}

/// Here the rank is the fewest steps in which choices that keep the target almost sure can reach
/// it.
Progress likely_progress(const ChoiceGraph& graph, const StateSet& target) {
  const Model& model = graph.model();
  ChoiceSet before_target = all_choices(model);
  for (Choice choice = 0; choice < model.action.size(); ++choice) {
    before_target[choice] = target[graph.owner(choice)] == 0 ? 1 : 0;
  }
  for (StateSet region(target.size(), 1);;) {
    Progress found{std::vector(target.size(), no_rank), ChoiceSet(model.action.size())};
    StateSet reaches = target;
    std::vector<State> order = members_of(target);
    for (const State state : order) {
      found.rank[state] = 0;
    }
    ChoiceSet untried = before_target;
    for (std::size_t head = 0; head < order.size(); ++head) {
      const std::uint32_t rank = found.rank[order[head]] + 1;
      for (const Choice choice : graph.into(order[head])) {
        const State owner = graph.owner(choice);
        if (std::exchange(untried[choice], 0) != 0 && found.rank[owner] >= rank &&
            stays_in(model, choice, region)) {
          found.lowers[choice] = 1;
          found.rank[owner] = rank;
          if (std::exchange(reaches[owner], 1) == 0) {
            order.push_back(owner);
          }
        }
      }
    }
    if (reaches == region) {
      return found;
    }
    region = holdable_subset(graph, before_target, std::move(reaches), target);
  }
}

/// States of rank 0 or of no rank keep all their choices.
Model keep_progress(const Model& model, const Progress& progress) {
  Model kept{.state_names = model.state_names,
             .action_names = model.action_names,
             .labels = model.labels,
             .initial = model.initial,
             .cost_name = model.cost_name,
             .valuations = model.valuations};
  for (const State state : model.states()) {
    const std::uint32_t rank = progress.rank[state];
    for (const Choice choice : model.choices(state)) {
      if (rank == 0 || rank == no_rank || progress.lowers[choice] != 0) {
        copy_choice(model, choice, kept);
      }
    }
    kept.close_state();
  }
  return kept;
}

void restrict_to_progress(Task& task, TaskRules::Restriction restriction) {
  task.unrestricted = task.model;
  const Model& machine = *task.unrestricted;
  const Progress progress = (restriction == TaskRules::Restriction::finite_time
                                 ? sure_progress
                                 : likely_progress)(ChoiceGraph(machine), task.target);
  task.model = std::make_shared<Model>(keep_progress(machine, progress));
  StateSet unranked(machine.state_count());
  for (const State state : machine.states()) {
    unranked[state] = task.initial[state] > 0 && progress.rank[state] == no_rank ? 1 : 0;
  }
  if (task.refusal.empty() && has_member(unranked)) {
    task.refusal = describe_unmet(restriction, list_states(machine, unranked));
  }
}

} // namespace

std::string describe_unmet(TaskRules::Restriction restriction, std::string_view states) {
  return restriction == TaskRules::Restriction::finite_time
             ? fmt::format("No controller is finite-time: none bounds the steps to the target from "
                           "{}. Remove `restrict: finite-time`.",
                           states)
             : fmt::format("No controller is almost sure: each can miss the target from {}. Remove "
                           "`restrict: almost-sure`.",
                           states);
}

std::string describe_unholdable(std::string_view states) {
  return fmt::format("The machine is not stabilizable: no action holds the target ({}). To get "
                     "there once, set `task: reach`.",
                     states);
}

void TaskRules::declare(Declaration& parameter) {
  constexpr double largest_reward = 1e30;
  parameter("task", kind, {"stabilize", "reach", "stay"},
            "Get to the target and hold it, get there once, or be rewarded while there");
  parameter("target_reward", target_reward,
            "The reward for entering the target, unless the model has rewards")
      .within(-largest_reward, largest_reward);
  parameter("step_reward", step_reward,
            "The reward for any other step, unless the model has rewards")
      .within(-largest_reward, largest_reward);
  parameter("restrict", restriction, {"none", "finite-time", "almost-sure"},
            "Leaves only the actions that make progress, so that every controller reaches the "
            "target in this way");
}

void TaskSettings::declare(Declaration& parameter) {
  parameter("target", target, "The target's states or labels");
  parameter(
      "initial", initial,
      "The initial states: states or labels, or a map from those to probabilities. By default what "
      "the model says, else all states outside the target");
  TaskRules::declare(parameter);
}

Task make_task(Model model, const TaskSettings& settings) {
  StateSet target;
  if (!settings.target.is_nothing()) {
    target = resolve_some(model, settings.target, "target");
  }
  std::vector<double> initial = resolve_initial(model, settings.initial);
  return make_task(std::move(model), settings, std::move(target), std::move(initial));
}

Task make_task(Model model, const TaskRules& rules, StateSet target, std::vector<double> initial) {
  Task task{.model = std::make_shared<Model>(std::move(model)),
            .kind = target.empty() ? Task::Kind::reach : rules.kind,
            .target = std::move(target),
            .target_reward = rules.target_reward,
            .step_reward = rules.step_reward};
  if (task.kind == Task::Kind::stabilize) {
    narrow_target(*task.model, task);
  }
  const bool has_end = !task.target.empty() && task.kind != Task::Kind::stay;
  task.terminal = has_end ? task.target : StateSet(task.model->state_count());
  task.initial = initial.empty() ? default_initial(*task.model, task) : std::move(initial);
  if (rules.restriction != TaskRules::Restriction::none) {
    if (task.target.empty()) {
      throw InputError("`restrict` needs a target. Set `target`.");
    }
    restrict_to_progress(task, rules.restriction);
  }
  return task;
}

} // namespace qloom::mdp
