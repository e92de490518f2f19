#include "drn/valuations.hpp"
#include "model_stream.hpp"
#include "qloom/formats/model_rules.hpp"
#include "reward_structures.hpp"
#include "row_scanner.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace qloom::formats {
namespace {

/// The reward models of a header's line, given that each list holds `count` rewards. One with no
/// name leaves only a space: Storm writes one after each name, and PRISM one between two names.
std::vector<RewardStructure> reward_models(std::string_view line, std::size_t count) {
  std::vector<RewardStructure> models;
  for (std::size_t start = 0; start <= line.size(); start += models.back().name.size() + 1) {
    models.push_back({std::string(line.substr(start, line.find_first_of(" \t", start) - start))});
  }
  if (models.size() > count && models.back().name.empty()) {
    models.pop_back();
  }
  if (models.size() != count) {
    std::erase_if(models, [](const RewardStructure& model) { return model.name.empty(); });
  }
  models.resize(models.empty() ? count : models.size());
  return models;
}

class DrnReader {
public:
  explicit DrnReader(Reading& reading)
      : reading_(reading), rows_(reading.path, "//"), stream_(rows_.lines()) {}

  mdp::Model read() && {
    read_header();
    while (rows_.next()) {
      if (rows_.at_digit()) {
        read_transition();
      } else if (rows_.accept("action")) {
        has_valuations_ =
            has_valuations_ || (choices_.found == 0 && valuation_in(rows_.comments()));
        read_action();
      } else if (rows_.accept("state")) {
        read_state();
      } else {
        rows_.fail_expecting("'state', 'action' or a transition such as '3 : 0.5'");
      }
    }
    check_counts();
    mdp::Model model = std::move(stream_).finish(states_.stated, reading_);
    take_rewards(model);
    if (has_valuations_) {
      model.valuations = valuations_on_demand([path = reading_.path, states = states_.stated] {
        return read_drn_valuations(path, states);
      });
    }
    model.labels = std::move(labels_);
    finish_numbered(model);
    return model;
  }

private:
  struct Count {
    std::uint64_t stated = 0;
    std::size_t line = 0; ///< 0 where the header does not state it.
    std::uint64_t found = 0;
  };

  void read_header() {
    std::string key;
    while (rows_.next()) {
      if (rows_.accept("@")) {
        key = rows_.rest().substr(0, rows_.rest().find_first_of(": \t"));
        rows_.skip(key.size());
        rows_.accept(":");
      }
      if (key == "model" && states_.line == 0) {
        rows_.fail("the header has no '@nr_states'. Add it, with the count on the next line.");
      }
      if (key == "model") {
        return;
      }
      if (!rows_.at_end()) {
        read_header_value(key);
      }
    }
    rows_.fail("the file ends before '@model'. Is it truncated, or not a DRN file?");
  }

  void read_header_value(const std::string& key) {
    const std::string value = io::lower_case(io::trimmed(rows_.rest()));
    if (key == "type") {
      rows_.refuse_other_type(value.substr(0, value.find(' ')));
      if (value != "mdp" && value != "dtmc") {
        rows_.fail_expecting("'MDP' or 'DTMC'");
      }
    } else if (key == "value_type") {
      rows_.refuse_other_type(value.find("interval") == std::string::npos ? value : "interval");
    } else if (key == "parameters" || key == "placeholders") {
      rows_.refuse_other_type("parametric");
    } else if (key == "reward_models") {
      reward_names_ = rows_.lines().line();
    } else if (key == "nr_states") {
      states_ = {rows_.count("states", max_states), rows_.lines().line_number()};
    } else if (key == "nr_choices") {
      choices_ = {rows_.count("choices", max_transitions), rows_.lines().line_number()};
    } else {
      rows_.fail_expecting("'@type', '@reward_models', '@nr_states', '@nr_choices' or '@model'");
    }
  }

  void read_state() {
    const State state = rows_.index("state", max_states);
    if (state != states_.found) {
      rows_.fail(fmt::format("state {} stands where state {} should. List the states in order, "
                             "each once.",
                             state, states_.found));
    }
    if (++states_.found > states_.stated) {
      rows_.check_count("states", states_.found, states_.stated, states_.line);
    }
    stream_.open_state(state);
    has_valuations_ = has_valuations_ || (state == 0 && valuation_in(rows_.rest()));
    state_rewards_.clear();
    while (!rows_.at_end() && !rows_.accept("//")) {
      if (rows_.accept("[")) {
        read_rewards(state_rewards_);
      } else {
        add_label(rows_.name(), state);
      }
    }
    // A state that gets no action has its loop in this place.
    action_rewards_.clear();
    store_rewards();
    choice_number_ = 0;
  }

  void add_label(std::string_view name, State state) {
    auto label = labels_.find(name);
    if (label == labels_.end()) {
      label = labels_.emplace(name, std::vector<State>()).first;
    }
    label->second.push_back(state);
  }

  void read_action() {
    if (states_.found == 0) {
      rows_.fail("an action stands before the first state. Add 'state 0' above it.");
    }
    const char* start = rows_.rest().data();
    const char* end = start;
    while (!rows_.at_end() && !rows_.rest().starts_with('[')) {
      end = rows_.word().end();
    }
    const std::string_view name(start, end);
    stream_.open_choice(choice_number_++);
    action_rewards_.clear();
    if (rows_.accept("[")) {
      read_rewards(action_rewards_);
    }
    store_rewards();
    stream_.name_choice(name == "__NOLABEL__" ? "" : name);
    rows_.expect_end();
    ++choices_.found;
  }

  void read_transition() {
    if (!stream_.has_open_choice()) {
      rows_.fail("a transition stands before its state's first action. Add 'action 0' above it.");
    }
    const State next = rows_.index("next state", states_.stated);
    rows_.expect(":");
    stream_.add(next, rows_.number("probability"));
    rows_.expect_end();
  }

  /// A list such as `[1, 0.5]`, after its opening bracket.
  void read_rewards(std::vector<double>& rewards) {
    rewards.clear();
    if (rows_.accept("]")) {
      return;
    }
    do {
      rewards.push_back(rows_.number("reward", true));
    } while (rows_.accept(","));
    rows_.expect("]");
    if (structures_.empty()) {
      structures_ = reward_models(reward_names_, rewards.size());
    }
    if (rewards.size() != structures_.size()) {
      rows_.fail(fmt::format("the length of this list is {}, and the count of reward models is {}. "
                             "Give one reward for each.",
                             rewards.size(), structures_.size()));
    }
  }

  /// Those of the choice that is open, or comes next.
  void store_rewards() {
    const std::size_t choice = stream_.choice_count();
    for (std::size_t place = 0; place < structures_.size(); ++place) {
      std::vector<double>& by_choice = structures_[place].by_choice;
      by_choice.resize(choice);
      by_choice.push_back((state_rewards_.empty() ? 0 : state_rewards_[place]) +
                          (action_rewards_.empty() ? 0 : action_rewards_[place]));
    }
  }

  /// Asked about a program, Storm takes a bare `R` for the structure that has no name.
  void take_rewards(mdp::Model& model) {
    if (structures_.empty()) {
      structures_ = reward_models(reward_names_, 0);
    }
    for (RewardStructure& structure : structures_) {
      structure.by_choice.resize(model.action.size());
    }
    const auto unnamed = std::ranges::find(structures_, "", &RewardStructure::name);
    choose_cost(structures_, unnamed == structures_.end() ? 0 : unnamed - structures_.begin(),
                reading_, model);
    add_named(std::move(structures_), model);
  }

  void check_counts() const {
    rows_.check_count("states", states_.found, states_.stated, states_.line);
    if (!stream_.has_open_choice()) {
      rows_.fail("the file ends before the last state's first action. Is it truncated?");
    }
    if (choices_.line != 0) {
      rows_.check_count("choices", choices_.found, choices_.stated, choices_.line);
    }
  }

  Reading& reading_;
  RowScanner rows_;
  ModelStream stream_;
  Count states_;
  Count choices_;
  std::uint32_t choice_number_ = 0;
  std::string reward_names_;
  std::vector<RewardStructure> structures_;
  std::vector<double> state_rewards_; ///< By structure; empty where the line has none.
  std::vector<double> action_rewards_;
  bool has_valuations_ = false;
  decltype(mdp::Model::labels) labels_;
};

} // namespace

mdp::Model read_drn_model(Reading& reading) { return DrnReader(reading).read(); }

} // namespace qloom::formats
