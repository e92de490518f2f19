#pragma once

#include <qloom/sdk/archive.hpp>

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

namespace qloom::curiosity {

/// Puts each of several numbers in standard deviations from its own mean so far, by Welford's
/// recurrence.
class Standardizer {
public:
  explicit Standardizer(std::size_t numbers) : means_(numbers), squares_(numbers) {}

  /// Counts these numbers, and then writes their standard form.
  void add(std::span<const float> numbers, float* standard) {
    ++count_;
    for (std::size_t i = 0; i < means_.size(); ++i) {
      const double before = numbers[i] - means_[i];
      means_[i] += before / count_;
      const double after = numbers[i] - means_[i];
      squares_[i] += before * after;
      const double score = squares_[i] > 0 ? after / std::sqrt(squares_[i] / count_) : 0;
      standard[i] = static_cast<float>(std::clamp(score, -widest_score, widest_score));
    }
  }

  void serialize(Archive& archive) { archive(count_, means_, squares_); }

private:
  static constexpr double widest_score = 5;

  double count_ = 0;
  std::vector<double> means_;
  std::vector<double> squares_; ///< Summed, of the distances from the mean.
};

} // namespace qloom::curiosity
