#pragma once

#include <array>

#include "common/crypto/cipher/lanes_single.hpp"

namespace counterchain {

// The first of a key's round keys. The key has 16, 24 or 32 bytes.
class SpeckSchedule {
 public:
  SpeckSchedule(ByteView key, unsigned rounds);

  std::size_t size() const { return size_; }
  std::uint64_t operator[](std::size_t round) const { return keys_[round]; }
  const std::uint64_t* begin() const { return keys_.data(); }
  const std::uint64_t* end() const { return begin() + size_; }

 private:
  std::array<std::uint64_t, 34> keys_{};
  std::size_t size_;
};

// Speck128 under one key. A block's low word is y and its high word is x.
struct KeyedSpeck {
  KeyedSpeck(ByteView key, unsigned rounds) : round_keys(key, rounds) {}
  Block128 encrypt(Block128 block) const;
  Block128 decrypt(Block128 block) const;

  SpeckSchedule round_keys;
};

// Speck's first rounds, after each of which y's bytes pass through a key-dependent S-box.
struct KeyedSpeck5r {
  using Sbox = std::array<std::uint8_t, 256>;

  KeyedSpeck5r(ByteView key, unsigned rounds);
  Block128 encrypt(Block128 block) const;
  Block128 decrypt(Block128 block) const;

  SpeckSchedule round_keys;
  Sbox sbox{};
  Sbox inverse_sbox{};
};

std::vector<Kernel> speck_lane_kernels(unsigned rounds);
std::vector<Kernel> speck_5r_lane_kernels(unsigned rounds);

}  // namespace counterchain
