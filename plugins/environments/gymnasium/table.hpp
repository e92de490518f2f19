#pragma once

#include <qloom/mdp/task.hpp>

namespace qloom::gym {

/// The task in what `Table.encode` of bridge.py sends. Its target, also labelled `goal`, is where
/// episodes end with the highest reward. A faulty table is a PythonError.
mdp::Task read_table(std::string_view encoded, mdp::Names states, mdp::Names actions);

} // namespace qloom::gym
