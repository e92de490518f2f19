#pragma once

#include <qloom/sdk/network.hpp>
#include <qloom/sdk/replay.hpp>

#include <bit>
#include <span>
#include <vector>

namespace qloom::dqn {

/// Names one of the network's inputs, so that equal inputs are evaluated once. One-hot input is
/// named by its state. Otherwise slot n has the inputs 2n and 2n + 1.
using InputId = std::uint32_t;

struct Experience {
  InputId from = 0;
  InputId to = 0;
  Action action = 0;
  float reward = 0;
  float future_weight = 0; ///< Of the value of `to`; 0 where nothing follows.

  void serialize(Archive& archive) { archive(from, to, action, reward, future_weight); }
};

/// The contents of a replay's slots.
class Memory {
public:
  Memory(const Spaces& spaces, std::size_t capacity);
  /// When full, with the tables by InputId that the learner keeps beside it.
  static std::size_t bytes_needed(const Spaces& spaces, std::size_t capacity);
  static std::size_t input_count(const Spaces& spaces, std::size_t capacity) {
    return spaces.one_hot ? spaces.features : 2 * capacity;
  }

  const Experience& store(Replay::Slot slot, const Transition& transition, double future_weight);

  [[nodiscard]] bool empty() const { return experiences_.empty(); }
  const Experience& operator[](Replay::Slot slot) const { return experiences_[slot]; }
  [[nodiscard]] std::span<const float> features(InputId input) const {
    return {features_.data() + (input * width_), width_};
  }

  /// The first of the best actions that are legal after the slot's transition.
  [[nodiscard]] Action best_next_action(Replay::Slot slot, const float* values) const {
    Action best = no_action;
    for (std::size_t word = 0; word < legal_words_; ++word) {
      for (std::uint32_t bits = next_legal_[(slot * legal_words_) + word]; bits != 0;
           bits &= bits - 1) {
        const auto action = static_cast<Action>((word * word_bits) + std::countr_zero(bits));
        best = best == no_action || values[action] > values[best] ? action : best;
      }
    }
    return best;
  }

  void serialize(Archive& archive) { archive(experiences_, features_, next_legal_); }

private:
  static constexpr std::size_t word_bits = 32;

  bool one_hot_;
  std::size_t width_;
  std::size_t legal_words_;
  std::vector<Experience> experiences_;
  std::vector<float> features_;
  std::vector<std::uint32_t> next_legal_;
};

/// Collects distinct inputs as the rows of one call to the network.
class Batch {
public:
  Batch(const Spaces& spaces, std::size_t input_count, std::size_t most_rows);

  /// The input's row, which is added if it is new.
  std::uint32_t add(InputId input) {
    // Stale entries of `rows_` fail this test, so nothing needs clearing.
    std::uint32_t& row = rows_[input];
    const bool is_new = row >= size_ || inputs_[row] != input;
    row = is_new ? size_ : row;
    inputs_[size_] = input;
    size_ += is_new ? 1 : 0;
    return row;
  }
  void clear() { size_ = 0; }
  [[nodiscard]] std::span<const InputId> inputs() const { return {inputs_.data(), size_}; }
  NetworkInput gather(const Memory& memory);

private:
  std::vector<std::uint32_t> rows_;
  std::vector<InputId> inputs_;
  std::uint32_t size_ = 0;
  std::vector<float> features_;
};

} // namespace qloom::dqn
