#include "qloom/goals/goal.hpp"

#include "default_goal.hpp"
#include "qloom/mdp/valuations.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include <algorithm>

namespace qloom::goals {
namespace {

using namespace checking;
using Path = Property::Path;
using Quantity = Property::Quantity;

Query::Quantity quantity_of(const Property& property) {
  using enum Query::Quantity;
  const bool is_probability = property.quantity == Quantity::probability;
  switch (property.path) {
  case Path::until:
    return is_probability ? until : total;
  case Path::always:
    return always;
  case Path::persistence:
    return is_probability ? persistence : total_until_held;
  case Path::cumulative:
    return cumulative;
  case Path::discounted:
    return discounted;
  case Path::long_run:
    break;
  }
  return property.quantity == Quantity::share ? share : average;
}

bool is_task_label(const Environment& environment, std::string_view name) {
  return name == "target" ? environment.spaces().has_target
                          : name == "init" && environment.task() != nullptr;
}

/// They are looked up only when the vocabulary lacks a name, since that may build the model.
expressions::VocabularyScope::OtherLabels other_labels(const Environment& environment) {
  return {[&](std::string_view name) {
            return is_task_label(environment, name) ||
                   (environment.task() != nullptr &&
                    labels_of(*environment.task()->model).has(name));
          },
          [&] {
            std::vector<std::string> known;
            if (environment.task() != nullptr) {
              known = labels_of(*environment.task()->model).list();
            }
            if (environment.spaces().has_target) {
              known.insert(known.begin(), "target");
            }
            return known;
          }};
}

/// A word processor curls the quotation marks of labels, and those around the whole goal.
std::string straightened(std::string text) {
  using namespace std::string_view_literals;
  if (text.starts_with("‘") && text.ends_with("’")) {
    text = text.substr("‘"sv.size(), text.size() - "‘’"sv.size());
  }
  // Between straight ones, they are part of a name.
  if (text.find('"') == std::string::npos) {
    for (const std::string_view mark : {"“", "”", "„"}) {
      boost::replace_all(text, mark, "\"");
    }
  }
  return text;
}

const expressions::Vocabulary no_vocabulary;

const expressions::Vocabulary& vocabulary_in(const World& world) {
  if (world.variables != nullptr) {
    return world.variables->vocabulary();
  }
  const bool has_listed_model =
      world.environment.spaces().states > 0 && world.environment.task() != nullptr;
  return has_listed_model ? vocabulary_of(*world.environment.task()->model) : no_vocabulary;
}

} // namespace

Goal::Goal(const World& world, Setting setting)
    : world_(world), environment_(world.environment), setting_(std::move(setting)) {
  read(world, is_written() ? setting_.written
                           : Value(default_goal(world, usable_task(), setting_.time_limit)));
  // A sum over an episode ends with the episode.
  passes_target_ = is_written() && world.continuing != nullptr &&
                   property_.path != Path::cumulative && property_.path != Path::discounted;
  if (property_.quantity == Quantity::reward) {
    find_rewards(world);
  }
  if (maximizes()) {
    check_has_maximum();
  }
  // The model tells where other labels hold, and which actions hold a condition.
  if (needs_model() || (is_written() && property_.path == Path::persistence)) {
    setting_.uses_model = true;
  }
}

void Goal::read(const World& world, const Value& text) {
  // A default goal names only the target, and a file's variables are costly to read.
  const expressions::Vocabulary& vocabulary = is_written() ? vocabulary_in(world) : no_vocabulary;
  variable_count_ = vocabulary.variables.size();
  expressions::VocabularyScope scope(vocabulary, other_labels(environment_));
  property_ = read_property(straightened(text.as_text()), text.location(), vocabulary, scope);
  labels_ = scope.labels_met();
}

void Goal::find_rewards(const World& world) {
  using enum RewardSource::Kind;
  const std::optional<std::string>& wanted = property_.reward_structure;
  std::vector<RewardSource> known;
  if (world.rewards != nullptr) {
    for (const std::string& name : world.rewards->reward_structures()) {
      known.push_back({structure, name, known.size()});
    }
  } else {
    const Task* task = environment_.spaces().states > 0 ? environment_.task() : nullptr;
    if (task != nullptr) {
      const Model& model = *task->model;
      if (!model.cost.empty()) {
        known.push_back({cost, model.reward_structures.contains("cost") ? "" : "cost"});
      }
      for (const auto& entry : model.reward_structures) {
        known.push_back({structure, entry.first});
      }
    }
    // The default goal means this one even beside a structure of the same name.
    known.insert(is_written() || !wanted ? known.end() : known.begin(), {step, "reward"});
  }
  if (known.empty()) {
    fail(
        is_written()
            ? "the model has no rewards. For steps, write T in place of R."
            : R"(this model has no rewards and no target, so say what the controller is for, such as goal: 'Pmax=? [ F "done" ]'.)");
  }
  auto found = wanted ? std::ranges::find(known, *wanted, &RewardSource::name) : known.begin();
  for (std::size_t place = 0;
       found == known.end() && world.rewards != nullptr && place < known.size(); ++place) {
    found = *wanted == std::to_string(place + 1) ? known.begin() + place : found;
  }
  if (found == known.end()) {
    std::vector<std::string> names(known.size());
    std::ranges::transform(known, names.begin(), &RewardSource::name);
    std::erase(names, "");
    fail(fmt::format("there is no reward structure '{}'. {}", *wanted, suggest(*wanted, names)));
  }
  rewards_ = *found;
}

Better Goal::better() const {
  if (property_.optimum != Property::Optimum::unstated) {
    return property_.optimum == Property::Optimum::max ? Better::higher : Better::lower;
  }
  if (property_.bound) {
    return property_.bound->is_lower ? Better::higher : Better::lower;
  }
  return Better::unstated;
}

bool Goal::is_fraction() const {
  return property_.quantity == Quantity::probability || property_.quantity == Quantity::share;
}

void Goal::check_has_maximum() const {
  // What a controller never leaves is then no longer the same set for the best one and for others.
  if (quantity_of(property_) == Query::Quantity::total_until_held) {
    fail("the greatest steps or reward until F G is not supported. Ask for the least, or use F.");
  }
}

void Goal::prepare(const World& world) const {
  if (world.continuing != nullptr) {
    world.continuing->continue_past_target(passes_target_);
  }
}

std::int64_t Goal::time_limit() const {
  return std::max<std::int64_t>(property_.steps.value_or(setting_.time_limit), 1);
}

void Goal::fail(const std::string& message) const {
  throw InputError(setting_.written.location(), "goal: " + message);
}

bool Goal::needs_model() const {
  return !labels_.empty() && labels_ != std::vector<std::string>{"target"};
}

const Task* Goal::usable_task() const {
  // With no learner to guide, exploring from state to state does all that is needed.
  const bool helps =
      setting_.has_learner || world_.successors == nullptr || !is_written() || needs_model();
  return (setting_.uses_model && helps) || environment_.spaces().states > 0 ? environment_.task()
                                                                            : nullptr;
}

bool Goal::wants_optimum() const {
  return world_.successors == nullptr || !is_written() || usable_task() != nullptr ||
         (setting_.uses_model && better() != Better::unstated && environment_.spaces().actions > 1);
}

Query Goal::bare_query() const {
  return {.quantity = quantity_of(property_),
          .maximize = maximizes(),
          .steps = property_.steps,
          .discount = property_.discount,
          .rewards = {.constant = property_.quantity == Quantity::steps ? 1.0 : 0.0}};
}

StateSet Goal::label(const std::string& name) const {
  const Task& task = *environment_.task();
  if (name == "target" && !task.target.empty()) {
    return task.named_target.empty() ? task.target : task.named_target;
  }
  if (name == "init" && !labels_of(*task.model).has(name)) {
    return task.initial_states();
  }
  return task.model->resolve_set(Value(name).locate(setting_.written.location()));
}

StepRewards Goal::step_rewards(const Task& task, const Model& model) const {
  if (property_.quantity != Quantity::reward) {
    return bare_query().rewards;
  }
  const auto named = model.reward_structures.find(rewards_.name);
  if (rewards_.kind == RewardSource::Kind::structure && named != model.reward_structures.end()) {
    const std::vector<double>& values =
        named->second.empty() && named->first == model.cost_name ? model.cost : named->second;
    if (!values.empty()) {
      return {.by_choice = values};
    }
  }
  if (rewards_.kind != RewardSource::Kind::step && rewards_.offered == 0 && !model.cost.empty() &&
      (rewards_.kind == RewardSource::Kind::cost || environment_.spaces().states == 0)) {
    return {.by_choice = model.cost};
  }
  if (rewards_.kind == RewardSource::Kind::step ||
      (rewards_.offered == 0 && !model.reward.empty())) {
    return {
        .by_transition = [&](std::uint32_t transition) { return task.reward(model, transition); }};
  }
  fail(fmt::format("the model holds no values for the reward structure '{}'.", rewards_.name));
}

Query Goal::query(const Model& model) const {
  const Task& task = *environment_.task();
  if (!conditions_) {
    std::vector<StateSet> sets;
    for (const std::string& name : labels_) {
      sets.push_back(label(name));
    }
    const auto where = [&](const expressions::Expression& condition) {
      if (condition.is_constant()) {
        return StateSet(model.state_count(), condition.holds({}) ? 1 : 0);
      }
      return is_written() ? states_where(model, condition, sets) : sets.front();
    };
    conditions_ = bare_query();
    conditions_->condition = where(property_.condition);
    conditions_->along = property_.along_text.empty() ? StateSet() : where(property_.along);
    conditions_->absorbing = passes_target_ ? StateSet() : task.terminal;
    // Whether a controller holds the target is decided past the end of its episode.
    if (property_.path == Path::persistence && task.kind == TaskKind::stabilize) {
      for (State state = 0; state < conditions_->absorbing.size(); ++state) {
        conditions_->absorbing[state] &= task.in_target(state) ? 0 : 1;
      }
    }
  }
  Query made = *conditions_;
  made.rewards = step_rewards(task, model);
  return made;
}

bool Goal::has_optimum() const {
  const Model& model = *environment_.task()->model;
  return better() != Better::unstated || model.action.size() == model.state_count();
}

const Values& Goal::optimum() const {
  if (!optimum_) {
    if (!has_optimum()) {
      fail("the model has choices, so say which optimum is meant: add min or max, as in Pmax.");
    }
    const Task& task = *environment_.task();
    optimum_ = solve(*task.model, query(*task.model));
    combine(*optimum_, task.initial);
  }
  return *optimum_;
}

void Goal::combine(Values& values, const std::vector<double>& initial) const {
  constexpr std::array ways{Combination::mean, Combination::min, Combination::max};
  values.initial =
      checking::combine(values, initial, ways.at(static_cast<std::size_t>(property_.filter)));
}

} // namespace qloom::goals
