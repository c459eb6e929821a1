#pragma once

#include "common/cipher/aes/routines.hpp"
#include "common/cipher/block_cipher.hpp"

namespace counterchain::aes {

// CBC-encrypts any number of chains of any lengths in the lanes of `routines`.
void encrypt_in_lanes(const Routines& routines, const RoundKeys& keys,
                      std::span<const Span> chains);

}  // namespace counterchain::aes
