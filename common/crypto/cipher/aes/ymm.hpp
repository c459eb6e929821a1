#pragma once

#include "common/crypto/cipher/aes/xmm.hpp"

// Only for files that are compiled for AVX2, VAES and VPCLMULQDQ.
namespace counterchain::aes {
// Each file keeps its own copies, since the files are compiled for different instructions.
namespace {

struct Ymm {
  using Vector = __m256i;
  static constexpr std::size_t blocks = 2;

  static Vector load(const std::uint8_t* from) {
    return _mm256_loadu_si256(reinterpret_cast<const Vector*>(from));
  }
  static void store(Vector value, std::uint8_t* to) {
    _mm256_storeu_si256(reinterpret_cast<Vector*>(to), value);
  }
  static Vector broadcast(const std::uint8_t* from) { return repeat(Xmm::load(from)); }
  static void store_first(Vector value, std::uint8_t* to) {
    Xmm::store(_mm256_castsi256_si128(value), to);
  }
  static Vector gather(const std::uint8_t* const* from, std::size_t offset) {
    return first_then(_mm256_castsi128_si256(Xmm::load(from[0] + offset)), from[1] + offset);
  }
  static void scatter(Vector value, std::uint8_t* const* to, std::size_t offset) {
    store_first(value, to[0] + offset);
    Xmm::store(_mm256_extracti128_si256(value, 1), to[1] + offset);
  }
  static Vector first_then(Vector first, const std::uint8_t* rest) {
    return _mm256_inserti128_si256(first, Xmm::load(rest), 1);
  }
  static Vector repeat(__m128i block) { return _mm256_broadcastsi128_si256(block); }
  static Vector block_numbers() { return _mm256_set_epi64x(0, 1, 0, 0); }

  static Vector add_64(Vector a, Vector b) { return _mm256_add_epi64(a, b); }
  static Vector shuffle(Vector x, Vector order) { return _mm256_shuffle_epi8(x, order); }
  template <int count>
  static Vector shift_bytes_up(Vector x) {
    return _mm256_slli_si256(x, count);
  }

  static Vector encrypt_round(Vector x, Vector key) { return _mm256_aesenc_epi128(x, key); }
  static Vector encrypt_last_round(Vector x, Vector key) {
    return _mm256_aesenclast_epi128(x, key);
  }
  static Vector decrypt_round(Vector x, Vector key) { return _mm256_aesdec_epi128(x, key); }
  static Vector decrypt_last_round(Vector x, Vector key) {
    return _mm256_aesdeclast_epi128(x, key);
  }
  // AESIMC has no wide form. Of these two rounds' steps, all but InvMixColumns cancel.
  static Vector unmix_columns(Vector x) {
    return decrypt_round(encrypt_last_round(x, Vector{}), Vector{});
  }

  template <int halves>
  static Vector carryless(Vector a, Vector b) {
    return _mm256_clmulepi64_epi128(a, b, halves);
  }
  static Vector swap_halves(Vector x) { return _mm256_shuffle_epi32(x, 0x4e); }
  static Vector lower_halves(Vector a, Vector b) { return _mm256_unpacklo_epi64(a, b); }
  static Vector upper_halves(Vector a, Vector b) { return _mm256_unpackhi_epi64(a, b); }
  static Vector only_first(__m128i block) { return _mm256_zextsi128_si256(block); }
  static Vector only_last(__m128i block) { return _mm256_set_m128i(block, __m128i{}); }
  static __m128i sum_of_blocks(Vector x) {
    return _mm256_castsi256_si128(x) ^ _mm256_extracti128_si256(x, 1);
  }
};

}  // namespace
}  // namespace counterchain::aes
