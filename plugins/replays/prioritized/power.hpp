#pragma once

#include <span>

namespace qloom {

/// Raises positive numbers to a power, a vector at a time.
void take_power(std::span<float> numbers, double power);

} // namespace qloom
