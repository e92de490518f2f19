#include "by_name.hpp"

#include "qloom/config/stored_trials.hpp"
#include "qloom/mdp/task.hpp"
#include "qloom/sdk/features.hpp"
#include "qloom/sdk/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <unordered_map>

namespace qloom::trial {
namespace {

using Names = std::vector<std::string>;

constexpr const char* time_left = "the time left";

/// For things that have only a number, which match just as many of the same plugin.
Names numbered(Composition& composition, std::size_t count) {
  Names names;
  for (std::size_t i = 0; i < count; ++i) {
    names.push_back(fmt::format("{} {} of {}",
                                composition.config()["environment"]["plugin"].as_text(), i, count));
  }
  return names;
}

std::span<const expressions::Variable> variables_of(Composition& composition) {
  const auto* offered = composition.tree().find_capability<expressions::Variables>();
  return offered != nullptr ? std::span(offered->vocabulary().variables)
                            : std::span<const expressions::Variable>();
}

/// Of the environment's own listed states.
Names plain_state_names(Composition& composition) {
  const Environment& environment = composition.environment();
  const auto* positions = composition.tree().find_capability<Positions>();
  Names names;
  bool are_numbers = true;
  for (State state = 0; state < environment.spaces().states; ++state) {
    names.push_back(positions != nullptr ? positions->position(state)
                                         : environment.state_name(state));
    are_numbers = are_numbers && names.back() == std::to_string(state);
  }
  return are_numbers ? numbered(composition, names.size()) : names;
}

/// Of the agent's, which under a step bound include the time.
Names state_names(Composition& composition) {
  Names plain = plain_state_names(composition);
  const std::size_t states = composition.training_environment().spaces().states;
  if (states == plain.size()) {
    return plain;
  }
  Names names;
  for (State state = 0; state < states; ++state) {
    names.push_back(fmt::format("{} with {} steps left", plain[state % plain.size()],
                                (states - 1 - state) / plain.size()));
  }
  return names;
}

Names input_names(Composition& composition) {
  const Spaces& plain = composition.environment().spaces();
  const Spaces& met = composition.training_environment().spaces();
  Names names;
  if (plain.one_hot) {
    names = met.one_hot ? state_names(composition) : plain_state_names(composition);
  } else if (const auto* named = composition.tree().find_capability<FeatureNames>()) {
    names = named->feature_names();
  } else {
    for (const expressions::Variable& variable : variables_of(composition)) {
      if (variable.is_observed) {
        names.push_back(variable.name);
      }
    }
  }
  if (const std::size_t count = met.one_hot ? met.features : plain.features;
      names.size() != count) {
    names = numbered(composition, count);
  }
  names.resize(met.features, time_left);
  return names;
}

/// All that gives an observation's numbers and an action their meaning.
Names signature(Composition& composition) {
  const Spaces& spaces = composition.training_environment().spaces();
  Names all{fmt::format("{} {}", spaces.one_hot, spaces.key_bytes)};
  for (const Names& names : {action_names_of(composition.environment()), input_names(composition),
                             state_names(composition)}) {
    all.insert(all.end(), names.begin(), names.end());
  }
  for (const expressions::Variable& variable : variables_of(composition)) {
    all.push_back(fmt::format("{} {} {}", variable.name, variable.lower, variable.upper));
  }
  return all;
}

std::unordered_map<std::string, std::uint32_t> places_of(const Names& names) {
  std::unordered_map<std::string, std::uint32_t> places;
  for (std::uint32_t place = 0; place < names.size(); ++place) {
    places.emplace(names[place], place);
  }
  return places;
}

/// A feature as `FeatureNames` spells it: "x=2" is 1 at that value, and "(x-1)/20" is scaled.
struct Feature {
  Feature(std::string name, bool is_formula) : variable(std::move(name)) {
    indicated = is_formula ? take_number("=", 1) : std::nullopt;
    if (!is_formula || indicated) {
      return;
    }
    range = take_number("/", 1).value_or(1);
    if (variable.starts_with('(') && variable.ends_with(')')) {
      variable = variable.substr(1, variable.size() - 2);
      lower = -take_number("+-", 0).value_or(0);
    }
  }

  std::optional<double> take_number(const char* marks, std::size_t skipped) {
    const std::size_t mark = variable.find_last_of(marks);
    const std::optional<double> number =
        mark == std::string::npos ? std::nullopt : parse_number(variable.substr(mark + skipped));
    variable.resize(number ? mark : variable.size());
    return number;
  }

  std::string variable;
  std::optional<double> indicated;
  double lower = 0;
  double range = 1;
};

std::vector<Feature> features_of(Composition& composition) {
  const bool are_formulas = !composition.environment().spaces().one_hot &&
                            composition.tree().find_capability<FeatureNames>() != nullptr;
  std::vector<Feature> features;
  for (std::string& name : input_names(composition)) {
    features.emplace_back(std::move(name), are_formulas);
  }
  return features;
}

/// One feature's part in another of the same variable: `factor` times itself, plus `constant`.
struct Term {
  double factor = 0;
  double constant = 0;
};

/// Empty where `wanted` is no linear function of the features that are given.
std::optional<Term> part_in(const Feature& wanted, const Feature& given) {
  if (wanted.indicated) {
    return given.indicated ? std::optional(Term{given.indicated == wanted.indicated ? 1.0 : 0.0})
                           : std::nullopt;
  }
  if (given.indicated) {
    return Term{(*given.indicated - wanted.lower) / wanted.range};
  }
  return Term{given.range / wanted.range, (given.lower - wanted.lower) / wanted.range};
}

std::vector<std::size_t> widths_of(const Mlp& mlp) {
  std::vector<std::size_t> widths;
  for (const Mlp::Layer& layer : std::span(mlp.layers).subspan(1)) {
    widths.push_back(layer.inputs);
  }
  return widths;
}

/// A policy's logits promise no reward, so they stay as they are.
double trust_in(Composition& composition, const std::string& stored_trial) {
  return composition.has_own_policy() || config::is_same_task(composition.config(), stored_trial)
             ? 1
             : 0.1;
}

} // namespace

ByName::ByName(Composition& here, Composition& stored, const Value& folder)
    : here_(here), stored_(stored), folder_(folder), is_same_(signature(here) == signature(stored)),
      trust_(trust_in(here, folder.as_text())) {
  const auto places = places_of(action_names_of(stored.environment()));
  for (const std::string& name : action_names_of(here.environment())) {
    const auto found = places.find(name);
    const auto own = static_cast<Action>(actions_.size());
    actions_.push_back(is_same_ ? own : (found == places.end() ? no_action : found->second));
  }
  if (std::ranges::count(actions_, no_action) == std::ssize(actions_)) {
    refuse("none of its actions has the name of one here");
  }
}

void ByName::refuse(const std::string& reason) const {
  folder_.fail(fmt::format("training cannot start from {}, since {}. Use a policy that fits, or "
                           "remove train.start_from.",
                           folder_.as_text(), reason));
}

Mlp ByName::adapt(const Network& stored, const Mlp& fresh) {
  std::optional<Mlp> mlp = stored.weights();
  if (!mlp) {
    refuse("its network is no multilayer perceptron, as this one is");
  }
  if (widths_of(*mlp) != widths_of(fresh) || mlp->dueling != fresh.dueling) {
    refuse(fmt::format("its network has the hidden layers {} and is {}dueling, unlike this one",
                       widths_of(*mlp), mlp->dueling ? "" : "not "));
  }
  adapt_inputs(mlp->layers.front());
  adapt_outputs(mlp->layers.back(), fresh.layers.back().outputs, fresh.dueling);
  for (std::vector<float>* numbers : {&mlp->layers.back().weights, &mlp->layers.back().bias}) {
    for (float& number : *numbers) {
      number *= static_cast<float>(trust_);
    }
  }
  return std::move(*mlp);
}

void ByName::adapt_inputs(Mlp::Layer& first) {
  if (is_same_) {
    return;
  }
  const std::vector<Feature> given = features_of(here_);
  const std::vector<Feature> wanted = features_of(stored_);
  std::unordered_multimap<std::string, std::size_t> by_variable;
  for (std::size_t input = 0; input < given.size(); ++input) {
    by_variable.emplace(given[input].variable, input);
  }
  Mlp::Layer adapted{given.size(), first.outputs, std::vector<float>(given.size() * first.outputs),
                     first.bias};
  std::set<std::size_t> known;
  std::set<std::string> lost;
  for (std::size_t old = 0; old < wanted.size(); ++old) {
    bool is_shown = false;
    for (auto [found, end] = by_variable.equal_range(wanted[old].variable); found != end; ++found) {
      const std::size_t input = found->second;
      const std::optional<Term> term = part_in(wanted[old], given[input]);
      is_shown = term.has_value();
      if (!term || term->factor == 0) {
        continue;
      }
      known.insert(input);
      for (std::size_t unit = 0; unit < first.outputs; ++unit) {
        const float weight = first.weights[(unit * first.inputs) + old];
        adapted.weights[(unit * adapted.inputs) + input] +=
            static_cast<float>(weight * term->factor);
        adapted.bias[unit] += static_cast<float>(weight * term->constant);
      }
    }
    // The input of a state that is gone would always be 0.
    if (!is_shown && !stored_.environment().spaces().one_hot) {
      lost.insert(wanted[old].variable);
    }
  }
  if (std::ranges::all_of(known, [&](auto input) { return given[input].variable == time_left; })) {
    refuse("none of its network's inputs has the name of one here");
  }
  known_ = fmt::format("{} of the {} inputs", known.size(), given.size());
  lost_.assign(lost.begin(), lost.end());
  first = std::move(adapted);
}

void ByName::adapt_outputs(Mlp::Layer& last, std::size_t outputs, bool dueling) const {
  const std::size_t shared = dueling ? 1 : 0;
  const std::size_t stored_actions = stored_.environment().spaces().actions;
  // An action may have several outputs, such as quantiles. A critic's one belongs to none.
  const std::size_t group = (outputs - shared) / actions_.size();
  if (outputs != (group * actions_.size()) + shared ||
      last.outputs != (group * stored_actions) + shared) {
    if (last.outputs != outputs) {
      refuse("its network has another number of outputs for each action");
    }
    return;
  }
  Mlp::Layer adapted{last.inputs, outputs, std::vector<float>(outputs * last.inputs),
                     std::vector<float>(outputs)};
  const auto add_row = [&](std::size_t to, std::size_t from, float share) {
    for (std::size_t input = 0; input < last.inputs; ++input) {
      adapted.weights[(to * last.inputs) + input] +=
          share * last.weights[(from * last.inputs) + input];
    }
    adapted.bias[to] += share * last.bias[from];
  };
  for (std::size_t output = 0; output + shared < outputs; ++output) {
    const Action matched = actions_[output / group];
    if (matched != no_action) {
      add_row(output, (matched * group) + (output % group), 1);
    }
    for (Action each = 0; each < stored_actions && matched == no_action; ++each) {
      add_row(output, (each * group) + (output % group), 1 / static_cast<float>(stored_actions));
    }
  }
  if (dueling) {
    add_row(outputs - 1, last.outputs - 1, 1);
  }
  last = std::move(adapted);
}

void ByName::for_each_state(
    const std::function<void(const Observation&, const Observation&)>& visit) {
  const Environment& now = here_.training_environment();
  const Environment& then = stored_.training_environment();
  const bool are_listed = now.spaces().states > 0 && then.spaces().states > 0;
  if (!are_listed && (now.task() == nullptr || then.task() == nullptr)) {
    refuse("a table needs the states of both environments listed, or in an exact model with no "
           "step bound. A learner with a network does not");
  }
  const auto names_in = [&](Composition& composition) {
    return are_listed ? state_names(composition)
                      : composition.environment().task()->model->state_names.first(SIZE_MAX);
  };
  const auto show = [&](const Environment& environment, State state, Observation& observation) {
    observation.index = state;
    return are_listed || environment.observe(state, observation);
  };
  const auto places = places_of(names_in(stored_));
  const Names names = names_in(here_);
  Observation here(now.spaces());
  Observation stored(then.spaces());
  std::size_t known = 0;
  for (State state = 0; state < names.size(); ++state) {
    const auto found = places.find(names[state]);
    if (found != places.end() && show(now, state, here) && show(then, found->second, stored)) {
      visit(here, stored);
      ++known;
    }
  }
  if (known == 0) {
    refuse("none of its states has the name of one here");
  }
  known_ = fmt::format("{} of the {} states", known, names.size());
}

std::string ByName::describe() const {
  if (is_same_) {
    return {};
  }
  std::string text = fmt::format(
      " By their names it knew {}{}{} of the {} actions.", known_, known_.empty() ? "" : " and ",
      std::ssize(actions_) - std::ranges::count(actions_, no_action), actions_.size());
  if (!lost_.empty()) {
    text +=
        fmt::format(" What it had learned about {} is lost, since the features here are others.",
                    fmt::join(lost_, ", "));
  }
  return text;
}

} // namespace qloom::trial
