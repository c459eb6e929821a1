#pragma once

#include <cstddef>
#include <cstdint>

namespace counterchain::ghash {

// Both add whole 16-byte blocks to the GHASH value in `hash`, and need VPCLMULQDQ. They take plain
// pointers so that no inline function is compiled for those CPUs and then shared by the linker.
void add_with_avx2(const std::uint8_t* hash_key, const std::uint8_t* in, std::size_t blocks,
                   std::uint8_t* hash);
void add_with_avx512(const std::uint8_t* hash_key, const std::uint8_t* in, std::size_t blocks,
                     std::uint8_t* hash);

}  // namespace counterchain::ghash
