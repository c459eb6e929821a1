#pragma once

#include <string_view>
#include <vector>

#include "common/base/secret.hpp"

namespace counterchain {

inline constexpr std::size_t block_key_size = 32;

// Makes a key for each block from the user's 32-byte key. All that changes from one block to the
// next is in the state, so any node can carry on from it.
struct Generator {
  std::string_view name;
  // Why real data should not depend on it. Empty for a sound generator.
  std::string_view weakness = "nobody has vetted it yet";
  std::size_t state_size = 0;
  // The state from which the first block's key follows.
  Secret (*start)(ByteView key) = nullptr;
  // Fills `keys` with the next keys, and leaves `state` ready for those after them.
  // The state may come off the network, so any bytes must be safe.
  void (*generate)(ByteView key, MutableBytes state, MutableBytes keys) = nullptr;
};

const std::vector<Generator>& generators();

}  // namespace counterchain
