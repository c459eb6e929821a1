#pragma once

#include <cstddef>
#include <cstdint>

namespace counterchain {

// GHASH's key and its value so far, a block each.
struct Ghash {
  const std::uint8_t* key;
  std::uint8_t* value;
};

// Adds whole 16-byte blocks to the value. It needs AVX2 and VPCLMULQDQ, and takes plain pointers
// so that no inline function is compiled for those and then shared by the linker.
void ghash_vpclmul(Ghash hash, const std::uint8_t* in, std::size_t blocks);
// Likewise with AVX-512 F, BW and VL, for all but the last few blocks. Returns how many it has
// added.
std::size_t ghash_avx512(Ghash hash, const std::uint8_t* in, std::size_t blocks);

}  // namespace counterchain
