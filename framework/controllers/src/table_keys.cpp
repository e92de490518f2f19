#include "table_keys.hpp"

#include "qloom/sdk/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>

namespace qloom::controllers {
namespace {

using expressions::Variable;

std::string example_name(const mdp::Successors& successors) {
  Random any(0, "example");
  Key state(successors.words());
  successors.draw_initial(any, state);
  return successors.name(state);
}

/// The model of a Boolean network may keep only some nodes, and then its states' names are shorter.
bool is_reduced_name(std::string_view name, const mdp::Successors& successors) {
  const std::string whole = example_name(successors);
  return !name.empty() && std::min(name.find(' '), name.size()) < whole.size() &&
         whole.find_first_not_of("01") == std::string::npos;
}

/// By the names in one column. A name such as "X3 at 2" holds for that step, as `closed-loop`
/// writes it.
class NameKeys final : public TableKeys {
public:
  NameKeys(const io::TableReader& table, std::size_t column, const Plant& plant) : column_(column) {
    const Environment& environment = plant.environment;
    const std::size_t listed = environment.spaces().states;
    if (plant.successors != nullptr && listed == 0 &&
        !is_reduced_name(table.text(column), *plant.successors)) {
      successors_ = plant.successors;
    } else if (const mdp::Task* task = environment.task()) {
      names_ = &task->machine().state_names;
      reads_model_state = is_model_state = true;
    } else if (listed > 0) {
      for (State state = 0; state < listed; ++state) {
        listed_names_.intern(environment.state_name(state));
      }
    } else {
      throw InputError(table.header_location(),
                       "the states of this environment have no names, since it has no "
                       "finite model. If it has variables, give each a column instead.");
    }
  }

  [[nodiscard]] std::size_t words() const override {
    return successors_ != nullptr ? successors_->words() : 1;
  }

  std::int64_t read(io::TableReader& table, std::span<mdp::Word> key) override {
    constexpr std::string_view at = " at ";
    const std::string_view name = table.name(column_);
    if (find(name, key)) {
      return 0;
    }
    if (const std::size_t place = name.rfind(at); place != std::string_view::npos) {
      std::uint32_t time = 0;
      const auto [end, error] = std::from_chars(name.begin() + place + at.size(), name.end(), time);
      if (error == std::errc() && end == name.end() && find(name.substr(0, place), key)) {
        return time;
      }
    }
    if (successors_ == nullptr) {
      return names_->resolve(name, "state", table.location());
    }
    table.fail(fmt::format("unknown state {}. Names give all of a state, as in '{}'.",
                           io::excerpt(name), example_name(*successors_)));
  }

  void write(const Situation& situation, std::span<mdp::Word> key) override {
    if (successors_ != nullptr) {
      successors_->pack(*situation.observation, key);
    } else {
      key[0] = is_model_state ? situation.model_state : situation.observation->index;
    }
  }

private:
  bool find(std::string_view name, std::span<mdp::Word> key) const {
    if (successors_ != nullptr) {
      return successors_->parse(name, key);
    }
    key[0] = names_->find(name).value_or(no_state);
    return key[0] != no_state;
  }

  std::size_t column_;
  const mdp::Successors* successors_ = nullptr;
  mdp::Names listed_names_;
  const mdp::Names* names_ = &listed_names_;
};

/// The variable that a heading names. Case matters only between variables that differ in it alone.
std::optional<std::size_t> variable_named(std::string_view heading,
                                          std::span<const Variable> variables) {
  auto found = std::ranges::find(variables, heading, &Variable::name);
  if (found == variables.end()) {
    found = std::ranges::find(variables, io::lower_case(heading),
                              [](const Variable& one) { return io::lower_case(one.name); });
  }
  return found == variables.end() ? std::nullopt : std::optional(found - variables.begin());
}

std::optional<double> value_in(const io::TableReader& table, std::size_t column) {
  const std::string word = io::lower_case(table.text(column));
  return word == "true" ? 1 : word == "false" ? 0 : table.try_number(column);
}

class VariableKeys final : public TableKeys {
public:
  VariableKeys(const io::TableReader& table, const Plant& plant)
      : plant_(plant), variables_(plant.all_variables()), values_(variables_.size()) {
    const std::size_t action_column = table.column(action_column_names);
    std::vector<std::string> unknown;
    for (std::size_t column = 0; column < table.header().size(); ++column) {
      const std::string& heading = table.header()[column];
      if (column == action_column) {
        continue;
      }
      if (const std::optional<std::size_t> variable = variable_named(heading, variables_)) {
        if (std::ranges::count(columns_, *variable, &Column::variable) > 0) {
          throw InputError(table.header_location(),
                           fmt::format("two columns are named '{}'. Remove one.", heading));
        }
        columns_.push_back({column, *variable});
      } else if (!is_remark(heading) && column != table.find_column({"probability"})) {
        unknown.push_back(heading);
      }
    }
    reads_model_state = plant.variables == nullptr;
    is_partial = columns_.size() < variables_.size();
    // It may be a misspelt variable, without which the rows would say something else.
    if (is_partial && !unknown.empty()) {
      std::vector<std::string> names(variables_.size());
      std::ranges::transform(variables_, names.begin(), &Variable::name);
      throw InputError(table.header_location(),
                       fmt::format("the column {} is not a variable. {}",
                                   io::excerpt(unknown.front()), suggest(unknown.front(), names)));
    }
  }

  [[nodiscard]] std::size_t words() const override { return columns_.size(); }

  std::int64_t read(io::TableReader& table, std::span<mdp::Word> key) override {
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const std::size_t column = columns_[i].column;
      const Variable& variable = variables_[columns_[i].variable];
      const bool is_truth = !table.try_number(column) && value_in(table, column);
      const double value = is_truth ? *value_in(table, column) : table.number(column);
      const bool is_whole = variable.type != expressions::Type::real;
      const bool is_flag = variable.type == expressions::Type::truth;
      const double lower = is_flag ? 0 : variable.lower;
      const double upper = is_flag ? 1 : variable.upper;
      if (value < lower || value > upper || (is_whole && value != std::floor(value))) {
        table.fail(fmt::format("'{}' cannot be {}. It is a {}number from {} to {}.", variable.name,
                               table.text(column), is_whole ? "whole " : "", format_number(lower),
                               format_number(upper)));
      }
      key[i] = word_of(value);
    }
    return 0;
  }

  void write(const Situation& situation, std::span<mdp::Word> key) override {
    plant_.read(situation, values_);
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      key[i] = word_of(values_[columns_[i].variable]);
    }
  }

private:
  struct Column {
    std::size_t column;
    std::size_t variable;
  };

  static bool is_remark(std::string_view heading) {
    constexpr std::array remarks{"", "value", "comment", "comments", "note", "notes"};
    return std::ranges::count(remarks, io::lower_case(heading)) > 0;
  }
  static mdp::Word word_of(double value) {
    return value == 0 ? 0 : std::bit_cast<mdp::Word>(value);
  }

  Plant plant_;
  std::span<const Variable> variables_;
  std::vector<Column> columns_;
  std::vector<double> values_;
};

} // namespace

std::unique_ptr<TableKeys> table_keys(const io::TableReader& table, const Plant& plant) {
  const std::optional<std::size_t> column = table.find_column(state_column_names);
  // Programs often have a variable `state`, and their states' names are never numbers.
  if (column && !(variable_named(table.header()[*column], plant.all_variables()) &&
                  value_in(table, *column))) {
    return std::make_unique<NameKeys>(table, *column, plant);
  }
  return std::make_unique<VariableKeys>(table, plant);
}

} // namespace qloom::controllers
