#pragma once

#include "qloom/sdk/parameters.hpp"

#include <cstdint>
#include <optional>
#include <string>

namespace qloom::report {

/// An experiment's `report:` key.
struct Settings {
  enum class Better : std::uint8_t { automatic, higher, lower };

  std::optional<std::string> metric;
  Better better = Better::automatic;
  std::optional<std::string> curve;
  std::optional<double> threshold;
  int window = 20;
  double confidence = 0.95;
  int resamples = 10'000;
  bool tensorboard = false;

  void declare(Declaration& parameter);
};

} // namespace qloom::report
