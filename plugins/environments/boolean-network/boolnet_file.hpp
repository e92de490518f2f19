#pragma once

#include "network.hpp"

namespace qloom::boolean {

/// A BoolNet file as it is written. Its formulas' variables are the ids of `names`.
struct BoolNetFile {
  mdp::Names names;
  std::vector<Rules> rules;      ///< By name; none for a name that is only read.
  std::vector<Location> places;  ///< By name: its first rule, else where it is first read.
  std::vector<Variable> targets; ///< The names that have rules, in the order of their first.
};

BoolNetFile read_boolnet(const std::string& path);

} // namespace qloom::boolean
