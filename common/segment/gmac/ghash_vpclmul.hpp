#pragma once

#include <cstddef>
#include <cstdint>

namespace counterchain {

// Adds whole 16-byte blocks to the GHASH value in `hash`. It needs AVX2 and VPCLMULQDQ, and takes
// plain pointers so that no inline function is compiled for those and then shared by the linker.
void ghash_vpclmul(const std::uint8_t* hash_key, const std::uint8_t* in, std::size_t blocks,
                   std::uint8_t* hash);

}  // namespace counterchain
