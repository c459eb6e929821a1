#pragma once

#include "common/crypto/cipher/aes/ymm.hpp"

// Only for files that are compiled for AVX-512, VAES and VPCLMULQDQ.
namespace counterchain::aes {
// Each file keeps its own copies, since the files are compiled for different instructions.
namespace {

// The masks are full. GCC 12 warns of the unmasked forms' own undefined operands (bug 105593).
struct Zmm {
  using Vector = __m512i;
  static constexpr std::size_t blocks = 4;

  static Vector load(const std::uint8_t* from) { return _mm512_loadu_si512(from); }
  static void store(Vector value, std::uint8_t* to) { _mm512_storeu_si512(to, value); }
  static Vector broadcast(const std::uint8_t* from) { return repeat(Xmm::load(from)); }
  static void store_first(Vector value, std::uint8_t* to) { Xmm::store(block_of<0>(value), to); }
  static Vector gather(const std::uint8_t* const* from, std::size_t offset) {
    Vector all = _mm512_zextsi128_si512(Xmm::load(from[0] + offset));
    all = _mm512_inserti32x4(all, Xmm::load(from[1] + offset), 1);
    all = _mm512_inserti32x4(all, Xmm::load(from[2] + offset), 2);
    return _mm512_inserti32x4(all, Xmm::load(from[3] + offset), 3);
  }
  static void scatter(Vector value, std::uint8_t* const* to, std::size_t offset) {
    Xmm::store(block_of<0>(value), to[0] + offset);
    Xmm::store(block_of<1>(value), to[1] + offset);
    Xmm::store(block_of<2>(value), to[2] + offset);
    Xmm::store(block_of<3>(value), to[3] + offset);
  }
  // `first` has one block four times, and `rest` has a whole vector.
  static Vector first_then(Vector first, const std::uint8_t* rest) {
    return _mm512_maskz_alignr_epi64(0xff, load(rest), first, 6);
  }
  static Vector repeat(__m128i block) { return _mm512_maskz_broadcast_i32x4(0xffff, block); }
  static Vector block_numbers() { return _mm512_set_epi64(0, 3, 0, 2, 0, 1, 0, 0); }

  static Vector add_64(Vector a, Vector b) { return _mm512_add_epi64(a, b); }
  static Vector shuffle(Vector x, Vector order) { return _mm512_shuffle_epi8(x, order); }
  template <int count>
  static Vector shift_bytes_up(Vector x) {
    return _mm512_bslli_epi128(x, count);
  }

  static Vector encrypt_round(Vector x, Vector key) { return _mm512_aesenc_epi128(x, key); }
  static Vector encrypt_last_round(Vector x, Vector key) {
    return _mm512_aesenclast_epi128(x, key);
  }
  static Vector decrypt_round(Vector x, Vector key) { return _mm512_aesdec_epi128(x, key); }
  static Vector decrypt_last_round(Vector x, Vector key) {
    return _mm512_aesdeclast_epi128(x, key);
  }
  // As Ymm's.
  static Vector unmix_columns(Vector x) {
    return decrypt_round(encrypt_last_round(x, Vector{}), Vector{});
  }

  template <int halves>
  static Vector carryless(Vector a, Vector b) {
    return _mm512_clmulepi64_epi128(a, b, halves);
  }
  static Vector swap_halves(Vector x) {
    return _mm512_maskz_shuffle_epi32(0xffff, x, _MM_PERM_BADC);
  }
  static Vector lower_halves(Vector a, Vector b) { return _mm512_maskz_unpacklo_epi64(0xff, a, b); }
  static Vector upper_halves(Vector a, Vector b) { return _mm512_maskz_unpackhi_epi64(0xff, a, b); }
  static Vector only_first(__m128i block) { return _mm512_zextsi128_si512(block); }
  static Vector only_last(__m128i block) { return _mm512_maskz_broadcast_i32x4(0xf000, block); }
  static __m128i sum_of_blocks(Vector x) {
    return Ymm::sum_of_blocks(_mm512_maskz_extracti64x4_epi64(0xff, x, 0) ^
                              _mm512_maskz_extracti64x4_epi64(0xff, x, 1));
  }

 private:
  template <int number>
  static __m128i block_of(Vector x) {
    return _mm512_maskz_extracti32x4_epi32(0xff, x, number);
  }
};

}  // namespace
}  // namespace counterchain::aes
