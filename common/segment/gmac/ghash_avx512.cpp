#include "common/segment/gmac/ghash_loop.hpp"
#include "common/segment/gmac/ghash_vpclmul.hpp"

namespace counterchain::ghash {
namespace {

// The masks select everything. GCC 12's unmasked forms warn of an uninitialised value (bug 105593).
struct Zmm {
  using Vector = __m512i;
  static constexpr std::size_t blocks = 4;

  static Vector load_reversed(const std::uint8_t* from) {
    return _mm512_shuffle_epi8(_mm512_loadu_si512(from),
                               _mm512_maskz_broadcast_i32x4(0xffff, reversed_order()));
  }
  static Vector widen(__m128i block) { return _mm512_zextsi128_si512(block); }
  template <int halves>
  static Vector product(Vector a, Vector b) {
    return _mm512_clmulepi64_epi128(a, b, halves);
  }
  static Vector sum_of_halves(Vector a) {
    return a ^ _mm512_maskz_shuffle_epi32(0xffff, a, _MM_PERM_BADC);
  }
  static __m128i sum_of_blocks(Vector a) {
    const __m256i two =
        _mm512_maskz_extracti64x4_epi64(0xff, a, 0) ^ _mm512_maskz_extracti64x4_epi64(0xff, a, 1);
    return _mm256_castsi256_si128(two) ^ _mm256_extracti128_si256(two, 1);
  }
};

}  // namespace

void add_with_avx512(const std::uint8_t* hash_key, const std::uint8_t* in, std::size_t blocks,
                     std::uint8_t* hash) {
  const std::size_t done = add_batches<Zmm>(hash_key, in, blocks, hash);
  add_with_avx2(hash_key, in + done * block_size, blocks - done, hash);
}

}  // namespace counterchain::ghash
