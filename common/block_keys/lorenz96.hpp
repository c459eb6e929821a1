#pragma once

#include "common/block_keys/generator.hpp"

namespace counterchain {

// K'[i] = (K[i+1] - K[i-2]) * K[i-1] - K[i] + 8 over the previous key's bytes, which are the state.
Generator lorenz96();

}  // namespace counterchain
