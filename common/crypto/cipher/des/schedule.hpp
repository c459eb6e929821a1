#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "common/base/secret.hpp"
#include "common/crypto/cipher/cipher.hpp"
#include "common/crypto/cipher/des/standard.hpp"

namespace counterchain::des_family {

// Hands out round keys in the order in which one direction takes them.
template <typename Key>
struct KeyOrder {
  const Key* first;
  std::ptrdiff_t step;
  std::size_t passes;
  // In each pass.
  std::size_t rounds;
  std::ptrdiff_t position = 0;

  const Key& next() { return first[std::exchange(position, position + step)]; }
};

// The round keys of all passes, in the form that one engine wants. They wipe themselves.
template <typename Key>
class RoundKeys {
 public:
  explicit RoundKeys(std::size_t rounds) : keys_(rounds) {}
  template <typename Source, typename Convert>
  RoundKeys(const RoundKeys<Source>& source, Convert convert) : keys_(source.all().size()) {
    std::ranges::transform(source.all(), keys_.begin(), convert);
  }
  RoundKeys(RoundKeys&&) noexcept = default;
  ~RoundKeys() { wipe(keys_.data(), keys_.size() * sizeof(Key)); }

  std::span<Key> all() { return keys_; }
  std::span<const Key> all() const { return keys_; }

  KeyOrder<Key> in_order(Direction direction) const {
    const std::size_t passes = divide_rounding_up(keys_.size(), rounds_per_pass);
    const bool encrypts = direction == Direction::encrypt;
    return {encrypts ? &keys_.front() : &keys_.back(), encrypts ? 1 : -1, passes,
            keys_.size() / passes};
  }

 private:
  std::vector<Key> keys_;
};

using Schedule = RoundKeys<std::uint64_t>;

inline constexpr std::size_t round_key_bits = boxes * box_inputs;

// The six bits of a round key that meet one box's input.
constexpr unsigned key_for_box(std::uint64_t round_key, std::size_t box) {
  return (round_key >> (box_inputs * (boxes - 1 - box))) & 63;
}

// One pass for each 8 bytes of `key`. The second of three passes decrypts. Only a single pass may
// have fewer rounds.
Schedule schedule_keys(ByteView key, std::size_t rounds);

}  // namespace counterchain::des_family
