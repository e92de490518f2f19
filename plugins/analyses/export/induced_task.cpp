#include "induced_task.hpp"

#include <qloom/checking/closed_loop.hpp>
#include <qloom/mdp/model_successors.hpp>

#include <numeric>

namespace qloom {
namespace {

using namespace checking;

/// A reward by choice of the given model, and where that of the chain goes.
struct Carried {
  const std::vector<double>& from;
  std::vector<double>& to;
};

std::vector<Carried> carried_rewards(const Model& given, Model& induced) {
  std::vector<Carried> all;
  if (!given.cost.empty()) {
    all.push_back({given.cost, induced.cost});
  }
  for (const auto& [name, rewards] : given.reward_structures) {
    if (std::vector<double>& own = induced.reward_structures[name]; !rewards.empty()) {
      all.push_back({rewards, own});
    }
  }
  return all;
}

} // namespace

std::optional<Task> induce_task(Controller& controller, const Environment& environment) {
  constexpr double max_bytes = 2e9;
  if (!model_suffices(controller, environment)) {
    return std::nullopt;
  }
  const Task& task = *environment.task();
  const Model& given = task.machine();
  const auto by_transition = [&](std::uint32_t taken) { return task.reward(given, taken); };
  Model rewarded;
  const std::vector<Carried> carried = carried_rewards(given, rewarded);
  std::vector<ModelSuccessors::Structure> structures{mean_reward(given, by_transition)};
  for (const Carried& rewards : carried) {
    structures.emplace_back([&](Choice choice) { return rewards.from[choice]; });
  }
  OpenLoop plant{environment,
                 std::make_shared<ModelSuccessors>(environment, structures,
                                                   !controller.traits().reads_model_state),
                 true, std::vector<std::size_t>(structures.size())};
  std::iota(plant.reward_structures.begin(), plant.reward_structures.end(), 0);
  ClosedLoop loop(std::move(plant), controller, {.bytes = max_bytes, .transition_bytes = 20});
  loop.explore(SIZE_MAX);
  if (!loop.is_complete()) {
    return std::nullopt;
  }

  const Chain& chain = loop.chain();
  for (std::size_t i = 0; i < carried.size(); ++i) {
    carried[i].to.assign(chain.rewards[i + 1].begin(), chain.rewards[i + 1].end());
  }
  const auto model = std::make_shared<Model>(*chain.model);
  model->cost = std::move(rewarded.cost);
  model->cost_name = given.cost_name;
  model->reward_structures = std::move(rewarded.reward_structures);
  model->reward = given.reward.empty() ? given.reward : loop.by_transition(by_transition);
  Task induced{.model = model,
               .kind = task.kind,
               .initial = chain.initial,
               .target_reward = task.target_reward,
               .step_reward = task.step_reward};
  for (const State state : model->states()) {
    const State origin = loop.origin(state)[0];
    induced.terminal.push_back(task.terminal[origin]);
    induced.target.resize(task.target.empty() ? 0 : state + 1, task.in_target(origin) ? 1 : 0);
    for (const auto& [name, members] : given.labels) {
      if (std::vector<State>& own = model->labels[name];
          std::ranges::binary_search(members, origin)) {
        own.push_back(state);
      }
    }
  }
  return induced;
}

} // namespace qloom
