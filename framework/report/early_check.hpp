#pragma once

#include "qloom/sdk/value.hpp"

#include <vector>

namespace qloom::report {

/// Throws an InputError if `settings`, an experiment's `report:` key, names a metric or a curve
/// that none of the variants' resolved `configs` can give. The names of a plugin's own results and
/// metrics are not known until it has run, so those pass.
void check_before_training(const Value& settings, const std::vector<const Value*>& configs);

} // namespace qloom::report
