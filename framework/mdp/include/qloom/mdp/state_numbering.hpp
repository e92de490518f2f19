#pragma once

#include "qloom/sdk/observation.hpp"

#include <cstdint>
#include <span>
#include <vector>

namespace qloom::mdp {

/// Numbers that lie side by side, as a key.
template <class Numbers> std::span<const std::uint8_t> bytes_of(const Numbers& numbers) {
  return {reinterpret_cast<const std::uint8_t*>(numbers.data()), std::span(numbers).size_bytes()};
}

/// Dense numbers for discrete states, to index tables with. A listed state's number is its index.
/// Keyed states are numbered as they are first seen, so tables grow only with what is visited.
class StateNumbering {
public:
  explicit StateNumbering(const Spaces& spaces);

  /// Adds the state if it is new.
  State number(const Observation& observation) {
    return key_bytes_ == 0 ? observation.index : number(observation.key);
  }
  State number(std::span<const std::uint8_t> key);
  /// The same for keys that lie one after another, at far less cost in a large table.
  void number_all(std::span<const std::uint8_t> keys, std::span<State> numbers);
  /// `no_state` if it has not been numbered.
  [[nodiscard]] State find(const Observation& observation) const {
    return key_bytes_ == 0 ? observation.index : find(observation.key);
  }
  [[nodiscard]] State find(std::span<const std::uint8_t> key) const;
  [[nodiscard]] std::span<const std::uint8_t> key(State state) const {
    return {keys_.data() + (state * key_bytes_), key_bytes_};
  }
  [[nodiscard]] std::size_t size() const { return size_; }

  void serialize(Archive& archive);

private:
  State number(std::span<const std::uint8_t> key, std::size_t hash);
  [[nodiscard]] std::size_t slot_of(std::span<const std::uint8_t> wanted, std::size_t hash) const;
  void rebuild_slots();

  std::size_t key_bytes_;
  std::size_t size_;
  // Open addressing over one buffer of keys, which a map from strings would allocate one by one.
  std::vector<std::uint8_t> keys_;
  std::vector<State> slots_;
};

} // namespace qloom::mdp
