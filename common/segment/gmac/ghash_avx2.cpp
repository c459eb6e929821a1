#include "common/segment/gmac/ghash_loop.hpp"
#include "common/segment/gmac/ghash_vpclmul.hpp"

namespace counterchain::ghash {
namespace {

struct Ymm {
  using Vector = __m256i;
  static constexpr std::size_t blocks = 2;

  static Vector load_reversed(const std::uint8_t* from) {
    return _mm256_shuffle_epi8(_mm256_loadu_si256(reinterpret_cast<const Vector*>(from)),
                               _mm256_broadcastsi128_si256(reversed_order()));
  }
  static Vector widen(__m128i block) { return _mm256_zextsi128_si256(block); }
  template <int halves>
  static Vector product(Vector a, Vector b) {
    return _mm256_clmulepi64_epi128(a, b, halves);
  }
  static Vector sum_of_halves(Vector a) { return a ^ _mm256_shuffle_epi32(a, 0x4e); }
  static __m128i sum_of_blocks(Vector a) {
    return _mm256_castsi256_si128(a) ^ _mm256_extracti128_si256(a, 1);
  }
};

}  // namespace

void add_with_avx2(const std::uint8_t* hash_key, const std::uint8_t* in, std::size_t blocks,
                   std::uint8_t* hash) {
  const std::size_t done = add_batches<Ymm>(hash_key, in, blocks, hash);
  const __m128i key = times_x(load_reversed(hash_key));
  __m128i sum = load_reversed(hash);
  for (std::size_t i = done; i < blocks; ++i) {
    sum = multiply(sum ^ load_reversed(in + i * block_size), key);
  }
  store_reversed(sum, hash);
}

}  // namespace counterchain::ghash
