// GHASH by way of POLYVAL, whose bit order suits the carry-less multiplier: reverse the bytes of
// every block and multiply the key by x (RFC 8452, appendix A).
#include "common/segment/gmac/ghash_vpclmul.hpp"

#include <immintrin.h>

#include <cstring>

namespace counterchain {
namespace {

constexpr std::size_t block_size = 16;
// Vectors of two blocks that share one reduction.
constexpr std::size_t batch_vectors = 16;
constexpr std::size_t batch_blocks = 2 * batch_vectors;

__m128i reversed_order() { return _mm_set_epi64x(0x0001020304050607, 0x08090a0b0c0d0e0f); }

// x^128 modulo POLYVAL's polynomial.
__m128i polynomial() { return _mm_set_epi32(static_cast<int>(0xc2000000), 0, 0, 1); }

__m128i load_reversed(const std::uint8_t* from) {
  return _mm_shuffle_epi8(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from)),
                          reversed_order());
}

__m256i load_two_reversed(const std::uint8_t* from) {
  return _mm256_shuffle_epi8(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(from)),
                             _mm256_broadcastsi128_si256(reversed_order()));
}

__m128i times_x(__m128i a) {
  const __m128i overflow = _mm_srai_epi32(_mm_shuffle_epi32(a, 0xff), 31);
  const __m128i carry = _mm_slli_si128(_mm_srli_epi64(a, 63), 8);
  return _mm_slli_epi64(a, 1) ^ carry ^ (overflow & polynomial());
}

// (low + middle x^64 + high x^128) / x^128, by Montgomery's method.
__m128i reduce(__m128i low, __m128i middle, __m128i high) {
  const auto fold = [](__m128i a) {
    return _mm_shuffle_epi32(a, 0x4e) ^ _mm_clmulepi64_si128(a, polynomial(), 0x10);
  };
  return high ^ fold(middle ^ fold(low));
}

__m128i multiply(__m128i a, __m128i b) {
  return reduce(_mm_clmulepi64_si128(a, b, 0x00),
                _mm_clmulepi64_si128(a, b, 0x01) ^ _mm_clmulepi64_si128(a, b, 0x10),
                _mm_clmulepi64_si128(a, b, 0x11));
}

// The sum of each block's 64-bit halves, which Karatsuba's third product takes.
__m256i sum_of_halves(__m256i a) { return a ^ _mm256_shuffle_epi32(a, 0x4e); }

__m128i sum_of_blocks(__m256i a) {
  return _mm256_castsi256_si128(a) ^ _mm256_extracti128_si256(a, 1);
}

// The key's powers, falling to the first, in the order of the blocks that they multiply.
struct Powers {
  __m256i whole[batch_vectors];
  __m256i halves[batch_vectors];
};

void raise(__m128i key, Powers& powers) {
  const __m128i square = multiply(key, key);
  __m128i odd = key;
  __m128i even = square;
  for (std::size_t i = batch_vectors; i-- > 0;) {
    powers.whole[i] = _mm256_set_m128i(odd, even);
    powers.halves[i] = sum_of_halves(powers.whole[i]);
    odd = multiply(odd, square);
    even = multiply(even, square);
  }
}

__m128i add_batch(const Powers& powers, const std::uint8_t* in, __m128i hash) {
  __m256i low{};
  __m256i middle{};
  __m256i high{};
  const auto add_product = [&](__m256i blocks, std::size_t i) {
    low ^= _mm256_clmulepi64_epi128(blocks, powers.whole[i], 0x00);
    high ^= _mm256_clmulepi64_epi128(blocks, powers.whole[i], 0x11);
    middle ^= _mm256_clmulepi64_epi128(sum_of_halves(blocks), powers.halves[i], 0x00);
    // Stops the compiler from putting off the sums and spilling the products.
    asm("" : "+x"(low), "+x"(middle), "+x"(high));
  };
#pragma GCC unroll 16
  for (std::size_t i = 1; i < batch_vectors; ++i) {
    add_product(load_two_reversed(in + 2 * i * block_size), i);
  }
  // Last, so that the other products overlap the previous batch's reduction.
  add_product(load_two_reversed(in) ^ _mm256_zextsi128_si256(hash), 0);
  return reduce(sum_of_blocks(low), sum_of_blocks(middle ^ low ^ high), sum_of_blocks(high));
}

}  // namespace

void ghash_vpclmul(const std::uint8_t* hash_key, const std::uint8_t* in, std::size_t blocks,
                   std::uint8_t* hash) {
  const __m128i key = times_x(load_reversed(hash_key));
  __m128i sum = load_reversed(hash);
  if (blocks >= batch_blocks) {
    Powers powers;
    raise(key, powers);
    for (; blocks >= batch_blocks; blocks -= batch_blocks, in += batch_blocks * block_size) {
      // Stops the compiler from copying the powers to places that are not wiped.
      asm("" : "+m"(powers));
      sum = add_batch(powers, in, sum);
    }
    explicit_bzero(&powers, sizeof powers);
  }
  for (; blocks > 0; --blocks, in += block_size) {
    sum = multiply(sum ^ load_reversed(in), key);
  }
  _mm_storeu_si128(reinterpret_cast<__m128i*>(hash), _mm_shuffle_epi8(sum, reversed_order()));
}

}  // namespace counterchain
