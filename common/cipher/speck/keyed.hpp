#pragma once

#include <array>

#include "common/cipher/lanes_single.hpp"

namespace counterchain {

// Speck128/128 under one key. A block's low word is y and its high word is x.
struct KeyedSpeck {
  explicit KeyedSpeck(ByteView key);
  Block128 encrypt(Block128 block) const;
  Block128 decrypt(Block128 block) const;

  std::array<std::uint64_t, 32> round_keys{};
};

// Speck's first five rounds, after each of which y's bytes pass through a key-dependent S-box.
struct KeyedSpeck5r {
  using Sbox = std::array<std::uint8_t, 256>;

  explicit KeyedSpeck5r(ByteView key);
  Block128 encrypt(Block128 block) const;
  Block128 decrypt(Block128 block) const;

  std::array<std::uint64_t, 5> round_keys{};
  Sbox sbox{};
  Sbox inverse_sbox{};
};

}  // namespace counterchain
