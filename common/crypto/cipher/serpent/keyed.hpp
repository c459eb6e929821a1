#pragma once

#include "common/crypto/cipher/lanes_single.hpp"

namespace counterchain {

// Serpent-256 under one key, a block at a time.
struct KeyedSerpent {
  KeyedSerpent(ByteView key, unsigned round_count);
  Block128 encrypt(Block128 block) const;
  Block128 decrypt(Block128 block) const;

  // One schedule, in the shape that rounds.hpp takes.
  std::uint32_t round_keys[1][33][4]{};
  unsigned rounds;
};

std::vector<Kernel> serpent_lane_kernels(unsigned rounds);

}  // namespace counterchain
