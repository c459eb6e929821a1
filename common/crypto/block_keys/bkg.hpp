#pragma once

#include "common/crypto/block_keys/generator.hpp"

namespace counterchain {

// K' = SHA-256(the previous key, its first byte moved to the end, XOR the user's key). The previous
// key is the state.
Generator bkg();

// The two forms of its `generate`. The second needs an x86-64 CPU with the SHA extensions, and
// keeps the chain in registers.
void generate_bkg_portably(ByteView key, MutableBytes state, MutableBytes keys);
void generate_bkg_with_sha_ni(ByteView key, MutableBytes state, MutableBytes keys);

}  // namespace counterchain
