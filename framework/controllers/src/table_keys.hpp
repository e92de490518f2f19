#pragma once

#include "qloom/controllers/plant.hpp"
#include "qloom/io/table_reader.hpp"

namespace qloom::controllers {

using Key = std::vector<mdp::Word>;

/// How a table tells its states apart.
class TableKeys {
public:
  virtual ~TableKeys() = default;

  [[nodiscard]] virtual std::size_t words() const = 0;
  /// Writes the key of the table's row. It gives the time where the row names one, and else 0.
  virtual std::int64_t read(io::TableReader& table, std::span<mdp::Word> key) = 0;
  virtual void write(const Situation& situation, std::span<mdp::Word> key) = 0;

  /// Whether `write` takes the model's state in place of the observation.
  bool reads_model_state = false;
  /// Whether a key is a state of the model.
  bool is_model_state = false;
  /// Whether a key may stand for several states, because it leaves variables out.
  bool is_partial = false;
};

inline const io::ColumnNames state_column_names{"state", "states"};
inline const io::ColumnNames action_column_names{"action", "actions", "input", "event", "control"};

/// By the table's header and its first row, at which it stands.
std::unique_ptr<TableKeys> table_keys(const io::TableReader& table, const Plant& plant);

} // namespace qloom::controllers
