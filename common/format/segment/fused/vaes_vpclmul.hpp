#pragma once

#include "common/crypto/cipher/aes/routines.hpp"
#include "common/crypto/ghash/ghash_vpclmul.hpp"

// CBC that adds its ciphertext to a GHASH in the same pass. It needs AVX2, VAES and VPCLMULQDQ,
// and leaves key material in less than `stack_size` bytes of the stack.
namespace counterchain::fused {

inline constexpr std::size_t stack_size = 6144;
inline constexpr std::size_t lanes = 16;
inline constexpr std::size_t fewest_blocks = 64 * lanes;

// The chains lie end to end, and each has a sixteenth of a body of `blocks` + 1, rounded up. The
// last block of that body is left for the caller to pad. There are at least `fewest_blocks`.
void encrypt_chains(const aes::RoundKeys& keys, const aes::Cursor (&chains)[lanes],
                    std::size_t blocks, Ghash hash);

void decrypt_chain(const aes::RoundKeys& keys, aes::Cursor at, std::size_t blocks, Ghash hash);

}  // namespace counterchain::fused
