#pragma once

#include <immintrin.h>

#include <cstddef>
#include <cstdint>

namespace counterchain::aes {
// Each file keeps its own copies, since the files are compiled for different instructions.
namespace {

struct Xmm {
  using Vector = __m128i;
  static constexpr std::size_t blocks = 1;

  static Vector load(const std::uint8_t* from) {
    return _mm_loadu_si128(reinterpret_cast<const Vector*>(from));
  }
  static void store(Vector value, std::uint8_t* to) {
    _mm_storeu_si128(reinterpret_cast<Vector*>(to), value);
  }
  static Vector broadcast(const std::uint8_t* from) { return load(from); }
  static void store_first(Vector value, std::uint8_t* to) { store(value, to); }
  static Vector gather(const std::uint8_t* const* from, std::size_t offset) {
    return load(from[0] + offset);
  }
  static void scatter(Vector value, std::uint8_t* const* to, std::size_t offset) {
    store(value, to[0] + offset);
  }
  static Vector first_then(Vector first, const std::uint8_t* /*rest*/) { return first; }
  static Vector repeat(__m128i block) { return block; }
  static Vector block_numbers() { return _mm_setzero_si128(); }

  static Vector add_64(Vector a, Vector b) { return _mm_add_epi64(a, b); }
  static Vector shuffle(Vector x, Vector order) { return _mm_shuffle_epi8(x, order); }
  template <int count>
  static Vector shift_bytes_up(Vector x) {
    return _mm_slli_si128(x, count);
  }

  static Vector encrypt_round(Vector x, Vector key) { return _mm_aesenc_si128(x, key); }
  static Vector encrypt_last_round(Vector x, Vector key) { return _mm_aesenclast_si128(x, key); }
  static Vector decrypt_round(Vector x, Vector key) { return _mm_aesdec_si128(x, key); }
  static Vector decrypt_last_round(Vector x, Vector key) { return _mm_aesdeclast_si128(x, key); }
  static Vector unmix_columns(Vector x) { return _mm_aesimc_si128(x); }

  template <int halves>
  static Vector carryless(Vector a, Vector b) {
    return _mm_clmulepi64_si128(a, b, halves);
  }
  static Vector swap_halves(Vector x) { return _mm_shuffle_epi32(x, 0x4e); }
};

}  // namespace
}  // namespace counterchain::aes
