#include "qloom/controllers/table.hpp"

#include "qloom/controllers/partial_controller.hpp"
#include "qloom/mdp/distribution.hpp"
#include "qloom/mdp/state_space.hpp"
#include "table_keys.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace qloom::controllers {
namespace {

using mdp::bytes_of;

std::optional<std::size_t> probability_column(const io::TableReader& table, const Plant& plant) {
  // In the table that `closed-loop` writes, it is the probability of arriving.
  const bool is_other =
      table.find_column({"expected_steps"}) ||
      std::ranges::count(plant.all_variables(), "probability", &expressions::Variable::name) > 0;
  return is_other ? std::nullopt : table.find_column({"probability"});
}

class TableController final : public PartialController {
public:
  TableController(io::TableReader& table, const Plant& plant)
      : PartialController(plant), file_(table.location()), has_rows_(table.next()),
        keys_(table_keys(table, plant)), key_(keys_->words() + 1),
        numbering_({.key_bytes = bytes_of(key_).size()}) {
    const std::optional<std::size_t> probabilities = probability_column(table, plant);
    read_rows(table, probabilities);
    file_ = table.location();
    std::ranges::stable_sort(rows_, {}, &Row::state);
    for (auto first = rows_.begin(); first != rows_.end();) {
      first_row_.push_back(first - rows_.begin());
      const auto last = std::find_if(first, rows_.end(),
                                     [&](const Row& row) { return row.state != first->state; });
      probabilities ? make_distribution({first, last}) : keep_one({first, last});
      first = last;
    }
    first_row_.push_back(rows_.size());
  }

  [[nodiscard]] Traits traits() const override {
    return {.reads_model_state = keys_->reads_model_state,
            .is_randomized = is_randomized_,
            .horizon = horizon_};
  }

private:
  struct Row {
    State state; ///< The number of its key.
    Action action;
    double probability;
    std::size_t line;
  };

  void read_rows(io::TableReader& table, std::optional<std::size_t> probabilities) {
    const std::size_t actions = table.column(action_column_names);
    const mdp::Names names = plant().action_names();
    for (bool has_row = has_rows_; has_row; has_row = table.next()) {
      const std::int64_t time = keys_->read(table, std::span(key_).first(keys_->words()));
      key_.back() = time;
      horizon_ = std::max(horizon_, time);
      Row row{numbering_.number(bytes_of(key_)), no_action, 0, table.line_number()};
      if (!table.text(actions).empty()) {
        row.action = names.resolve(table.name(actions), "action", table.location());
        row.probability = probabilities && !table.text(*probabilities).empty()
                              ? table.probability(*probabilities)
                              : 1;
      }
      if (keys_->is_model_state && row.probability > 0) {
        const mdp::Model& model = plant().environment.task()->machine();
        const auto state = static_cast<State>(key_.front());
        if (model.choice_of(state, row.action) == mdp::no_choice) {
          fail_illegal(table.location(), row.action, {.model_state = state}, model.legal(state));
        }
      }
      rows_.push_back(row);
    }
  }

  [[noreturn]] void fail_twice(const Row& row, const Row& earlier) const {
    throw InputError(file_.at_line(row.line),
                     fmt::format("this state is given twice, here and on line {}. Keep one{}.",
                                 earlier.line,
                                 keys_->is_partial ? ", or add a variable that tells them apart"
                                 : row.action != earlier.action ? ", or give each a probability"
                                                                : ""));
  }

  /// Rows repeat where columns were cut from a longer table.
  void keep_one(std::span<Row> rows) const {
    for (Row& row : rows.subspan(1)) {
      if (!keys_->is_partial || row.action != rows.front().action) {
        fail_twice(row, rows.front());
      }
      row.probability = 0;
    }
  }

  void make_distribution(std::span<Row> rows) {
    std::ranges::stable_sort(rows, {}, &Row::action);
    if (const auto same = std::ranges::adjacent_find(rows, {}, &Row::action); same != rows.end()) {
      fail_twice(same[1], same[0]);
    }
    if (rows.front().action == no_action) {
      return;
    }
    std::vector<double> probabilities(rows.size());
    std::ranges::transform(rows, probabilities.begin(), &Row::probability);
    mdp::normalize(probabilities, [&](const std::string& message) {
      throw InputError(file_.at_line(std::ranges::min(rows, {}, &Row::line).line),
                       "for this state, " + message);
    });
    for (std::size_t i = 0; i < rows.size(); ++i) {
      rows[i].probability = probabilities[i];
    }
    is_randomized_ = is_randomized_ || std::ranges::count(probabilities, 0) + 1 < std::ssize(rows);
  }

  void propose(const Situation& situation, Decision& decision) override {
    keys_->write(situation, std::span(key_).first(keys_->words()));
    key_.back() = std::min(situation.time, horizon_);
    const State state = numbering_.find(bytes_of(key_));
    proposed_ = state == no_state ? std::span<const Row>()
                                  : std::span(&rows_[first_row_[state]],
                                              first_row_[state + 1] - first_row_[state]);
    decision.clear();
    for (const Row& row : proposed_) {
      if (row.probability > 0) {
        decision.push_back({row.action, row.probability});
      }
    }
  }

  [[nodiscard]] Location location_of(Action action) const override {
    const auto row = std::ranges::find(proposed_, action, &Row::action);
    return row == proposed_.end() ? file_ : file_.at_line(row->line);
  }

  Location file_;
  bool has_rows_;
  std::unique_ptr<TableKeys> keys_;
  Key key_; ///< Its last word is the time.
  mdp::StateNumbering numbering_;
  std::vector<Row> rows_; ///< One with a probability of 0 says nothing.
  std::vector<std::size_t> first_row_;
  std::span<const Row> proposed_;
  std::int64_t horizon_ = 0;
  bool is_randomized_ = false;
};

} // namespace

std::unique_ptr<Controller> read_table(const std::string& path, const Plant& plant) {
  io::ColumnNames keys = state_column_names;
  for (const expressions::Variable& variable : plant.all_variables()) {
    keys.push_back(variable.name);
  }
  io::TableReader table(path, {keys, action_column_names});
  return std::make_unique<TableController>(table, plant);
}

} // namespace qloom::controllers
