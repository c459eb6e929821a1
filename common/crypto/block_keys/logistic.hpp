#pragma once

#include "common/crypto/block_keys/generator.hpp"

namespace counterchain {

// The logistic map, with x and r drawn from the user's key. The state is x, a little-endian double.
Generator logistic();

// Takes a step x = (r * x) * (1 - x) for each byte of `out`, which gets floor(x * 1e16) mod 256.
// Returns the last x. Needs x in [0, 1] and r in [0, 4], which keep x in [0, 1].
double logistic_bytes(double x, double r, MutableBytes out);

}  // namespace counterchain
