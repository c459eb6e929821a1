#pragma once

#include "common/crypto/ghash/ghash.hpp"
#include "common/crypto/mode/mode.hpp"

namespace counterchain::gcm {

// Runs the counter mode and adds the ciphertext to the share in one pass.
// Returns how many bytes of the span's start that has taken, which may be none.
std::size_t run_in_one_pass(const Keyed& keyed, Direction direction, const Span& span,
                            Share& share);

// The kernel has such a loop, and that has passed its self-test.
bool has_one_pass(const Cipher& cipher, const Kernel& kernel);

}  // namespace counterchain::gcm
