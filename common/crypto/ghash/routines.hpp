#pragma once

#include "common/crypto/cipher/aes/routines.hpp"

namespace counterchain {

using aes::Ghash;

// These add whole 16-byte blocks to the value, with VPCLMULQDQ on AVX2's or on AVX-512's vectors.
// They take plain pointers, so that no inline function is compiled for those and then shared by the
// linker. They leave powers of the key on the stack.
inline constexpr std::size_t ghash_stack_size = 6144;
void ghash_vpclmul(Ghash hash, const std::uint8_t* in, std::size_t blocks);
void ghash_vpclmul512(Ghash hash, const std::uint8_t* in, std::size_t blocks);

}  // namespace counterchain
