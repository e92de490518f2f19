#include "stored_policy.hpp"

#include "qloom/sdk/copies.hpp"
#include "qloom/sdk/recognition.hpp"
#include "qloom/trial/episodes.hpp"
#include "qloom/trial/learned.hpp"

#include <algorithm>

namespace qloom::serve {
namespace {

bool needs_state(const Description& learner) {
  return std::ranges::any_of(learner.needs, [](const std::string& need) {
    return need == name_of(Need::discrete_states) || need == name_of(Need::listed_states);
  });
}

} // namespace

StoredPolicy::StoredPolicy(trial::Composition& composition, const loader::Catalog& catalog,
                           const std::string& folder, std::uint64_t seed)
    : composition_(composition), format_(composition.goal()),
      needs_state_(needs_state(catalog.describe(composition.config()["learner"]["plugin"], {}))),
      initial_(composition.environment().spaces()), random_(seed, "actions") {
  composition.build_agent(folder);
  load_finished(composition, folder);
  if (auto* copy = composition.tree().find_capability<Copies>();
      copy != nullptr && !copy->statistics().empty()) {
    composition.tree().warnings().emplace_back(
        "this policy expects observations under the running statistics that its wrappers had, "
        "which a new environment lacks. `qloom evaluate` restores them.");
  }
  composition.environment().reset(initial_);
}

std::string_view StoredPolicy::act(std::string_view rows) {
  actions_.clear();
  const std::size_t batch = format_.max_batch() * format_.size();
  for (std::size_t first = 0; first < rows.size(); first += batch) {
    act_on_batch(rows.substr(first, batch));
  }
  return actions_;
}

void StoredPolicy::act_on_batch(std::string_view rows) {
  const std::size_t count = rows.size() / format_.size();
  observations_.resize(std::max(observations_.size(), count), initial_);
  // Those whose whole state is known may get a holding action.
  std::array<std::vector<Situation>, 2> by_wholeness;
  for (std::size_t i = 0; i < count; ++i) {
    Observation& observation = observations_[i];
    const std::int64_t time = format_.read(rows.substr(i * format_.size()), observation);
    const bool is_known = observation.index != no_state || recognize(observation);
    if (!is_known && needs_state_) {
      throw InputError("this policy is a table of states, and these features do not tell one. "
                       "Give observations as the environment does. A plugin's environment may "
                       "have to offer the capability Recognition.");
    }
    by_wholeness.at(is_known && initial_.hidden.empty() ? 1 : 0)
        .push_back({.observation = &observation, .time = time});
  }
  std::vector<std::int64_t> actions(count);
  for (const bool is_whole : {false, true}) {
    const std::vector<Situation>& situations = by_wholeness.at(is_whole ? 1 : 0);
    std::vector<Decision> decisions(situations.size());
    composition_.controller().forgo_holding(!is_whole);
    composition_.controller().decide_all(situations, decisions);
    for (std::size_t i = 0; i < situations.size(); ++i) {
      actions[situations[i].observation - observations_.data()] =
          trial::draw(decisions[i], random_);
    }
  }
  for (const std::int64_t action : actions) {
    append_number(actions_, action);
  }
}

bool StoredPolicy::recognize(Observation& observation) {
  const Environment& environment = composition_.environment();
  const Spaces& spaces = environment.spaces();
  if (const auto* offered = composition_.tree().find_capability<Recognition>()) {
    return spaces.is_discrete() && offered->recognize(observation);
  }
  if (!features_) {
    features_.emplace(Spaces{.key_bytes = spaces.features * sizeof(float)});
    Observation listed(spaces);
    for (State state = 0; state < spaces.states && environment.observe(state, listed); ++state) {
      const State number = features_->number(mdp::bytes_of(listed.features));
      const bool is_new = number == owners_.size();
      owners_.resize(features_->size());
      owners_[number] = is_new ? state : no_state;
    }
  }
  const State number = features_->find(mdp::bytes_of(observation.features));
  observation.index = number == no_state ? no_state : owners_[number];
  return observation.index != no_state;
}

} // namespace qloom::serve
