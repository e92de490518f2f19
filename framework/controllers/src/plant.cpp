#include "qloom/controllers/plant.hpp"

#include "qloom/mdp/valuations.hpp"
#include "qloom/sdk/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace qloom::controllers {

Plant Plant::of(const Context& context) {
  return {context.environment(), context.find_capability<expressions::Variables>(),
          context.find_capability<mdp::Successors>(),
          [&context]() -> const goals::Goal& { return context.goal(); },
          context.find_capability<mdp::Legend>()};
}

mdp::Names Plant::action_names() const {
  return legend != nullptr ? legend->action_names() : mdp::Names(action_names_of(environment));
}

std::span<const expressions::Variable> Plant::all_variables() const {
  if (variables != nullptr) {
    return variables->vocabulary().variables;
  }
  // A model whose states are not listed may be too large to build.
  const mdp::Task* task =
      successors == nullptr || environment.spaces().states > 0 ? environment.task() : nullptr;
  if (task == nullptr) {
    return {};
  }
  return mdp::vocabulary_of(task->machine()).variables;
}

void Plant::read(const Situation& situation, std::span<double> values) const {
  if (variables != nullptr) {
    variables->read(*situation.observation, values);
    return;
  }
  environment.task()->machine().valuations->read(
      situation.model_state != no_state ? situation.model_state
                                        : environment.model_state(*situation.observation),
      values);
}

std::string Plant::state_name(const Situation& situation) const {
  if (situation.model_state != no_state) {
    return environment.state_name(situation.model_state);
  }
  const Observation& observation = *situation.observation;
  if (environment.spaces().states > 0) {
    return environment.state_name(observation.index);
  }
  if (successors != nullptr) {
    std::vector<mdp::Word> state(successors->words());
    successors->pack(observation, state);
    return successors->name(state);
  }
  if (variables == nullptr) {
    return fmt::format("{}", observation.features);
  }
  std::vector<double> values(all_variables().size());
  read(situation, values);
  std::string name;
  for (std::size_t i = 0; i < values.size(); ++i) {
    name += fmt::format("{}{}={}", i == 0 ? "" : "&", all_variables()[i].name,
                        format_number(values[i]));
  }
  return name;
}

} // namespace qloom::controllers
