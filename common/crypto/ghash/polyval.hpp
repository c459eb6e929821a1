#pragma once

#include <immintrin.h>

#include <cstddef>
#include <cstdint>

// GHASH by way of POLYVAL, whose bit order suits the carry-less multiplier: reverse the bytes of
// every block and multiply the key by x (RFC 8452, appendix A).
// Only for files that are compiled for AVX2 and VPCLMULQDQ.
namespace counterchain::polyval {
// Each file keeps its own copies, since the files are compiled for different instructions.
namespace {

inline constexpr std::size_t block_size = 16;
// A batch of blocks shares one reduction. A vector is two blocks, a quad four, and a row sixteen.
inline constexpr std::size_t row_vectors = 8;
inline constexpr std::size_t row_blocks = 2 * row_vectors;
inline constexpr std::size_t batch_rows = 4;
inline constexpr std::size_t batch_vectors = batch_rows * row_vectors;
inline constexpr std::size_t batch_quads = batch_vectors / 2;
inline constexpr std::size_t batch_blocks = 2 * batch_vectors;

inline __m128i reversed_order() { return _mm_set_epi64x(0x0001020304050607, 0x08090a0b0c0d0e0f); }

// x^128 modulo POLYVAL's polynomial.
inline __m128i polynomial() { return _mm_set_epi32(static_cast<int>(0xc2000000), 0, 0, 1); }

inline __m256i twice(__m128i a) { return _mm256_broadcastsi128_si256(a); }

inline __m128i load_reversed(const std::uint8_t* from) {
  return _mm_shuffle_epi8(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from)),
                          reversed_order());
}

inline __m256i reversed(__m256i a) { return _mm256_shuffle_epi8(a, twice(reversed_order())); }

inline __m256i load_two_reversed(const std::uint8_t* from) {
  return reversed(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(from)));
}

inline void store_reversed(__m128i a, std::uint8_t* to) {
  _mm_storeu_si128(reinterpret_cast<__m128i*>(to), _mm_shuffle_epi8(a, reversed_order()));
}

inline __m128i load_key(const std::uint8_t* ghash_key) {
  const __m128i a = load_reversed(ghash_key);
  const __m128i overflow = _mm_srai_epi32(_mm_shuffle_epi32(a, 0xff), 31);
  const __m128i carry = _mm_slli_si128(_mm_srli_epi64(a, 63), 8);
  return _mm_slli_epi64(a, 1) ^ carry ^ (overflow & polynomial());
}

// (low + middle x^64 + high x^128) / x^128 in each block, by Montgomery's method.
inline __m256i reduce(__m256i low, __m256i middle, __m256i high) {
  const auto fold = [](__m256i a) {
    return _mm256_shuffle_epi32(a, 0x4e) ^ _mm256_clmulepi64_epi128(a, twice(polynomial()), 0x10);
  };
  return high ^ fold(middle ^ fold(low));
}

inline __m256i multiply(__m256i a, __m256i b) {
  return reduce(_mm256_clmulepi64_epi128(a, b, 0x00),
                _mm256_clmulepi64_epi128(a, b, 0x01) ^ _mm256_clmulepi64_epi128(a, b, 0x10),
                _mm256_clmulepi64_epi128(a, b, 0x11));
}

inline __m128i multiply(__m128i a, __m128i b) {
  return _mm256_castsi256_si128(multiply(_mm256_zextsi128_si256(a), _mm256_zextsi128_si256(b)));
}

// The exponent is public, and at least 1.
inline __m128i power(__m128i base, std::size_t exponent) {
  __m128i result = base;
  for (int bit = 62 - __builtin_clzll(exponent); bit >= 0; --bit) {
    result = multiply(result, result);
    if ((exponent >> bit & 1) != 0) {
      result = multiply(result, base);
    }
  }
  return result;
}

// Karatsuba's third product takes the sum of a block's 64-bit halves. This puts those of `a` in the
// lower halves, and those of `b` in the upper.
inline __m256i sums_of_halves(__m256i a, __m256i b) {
  return _mm256_unpacklo_epi64(a, b) ^ _mm256_unpackhi_epi64(a, b);
}

// The powers of the key by which a batch's blocks are multiplied, falling to the first.
struct Powers {
  __m256i whole[batch_vectors];
  __m256i halves[batch_quads];
};

// In the message, a row's blocks are `block_gap` blocks apart, and the rows `row_gap`.
inline void raise(__m128i key, Powers& powers, std::size_t block_gap = 1,
                  std::size_t row_gap = row_blocks) {
  __m256i* const last = &powers.whole[batch_vectors - 1];
  __m128i factor = power(key, block_gap);
  *last = _mm256_set_m128i(key, multiply(key, factor));
  for (std::size_t known = 1; known < row_vectors; known *= 2) {
    factor = multiply(factor, factor);
    for (std::size_t i = 0; i < known; ++i) {
      *(last - known - i) = multiply(*(last - i), twice(factor));
    }
  }
  factor = power(key, row_gap);
  for (std::size_t i = batch_vectors - row_vectors; i-- > 0;) {
    powers.whole[i] = multiply(powers.whole[i + row_vectors], twice(factor));
  }
  for (std::size_t quad = 0; quad < batch_quads; ++quad) {
    powers.halves[quad] = sums_of_halves(powers.whole[2 * quad], powers.whole[2 * quad + 1]);
  }
}

// A batch's sum of products, not yet reduced.
class Products {
 public:
  // Takes vector i of the batch. The two of a quad must follow each other.
  void add(__m256i blocks, const Powers& powers, std::size_t i) {
    const __m256i whole = in_register(powers.whole[i]);
    low_ ^= _mm256_clmulepi64_epi128(blocks, whole, 0x00);
    high_ ^= _mm256_clmulepi64_epi128(blocks, whole, 0x11);
    if (i % 2 != 0) {
      const __m256i sums = sums_of_halves(previous_, blocks);
      const __m256i halves = in_register(powers.halves[i / 2]);
      middle_ ^= _mm256_clmulepi64_epi128(sums, halves, 0x00);
      middle_ ^= _mm256_clmulepi64_epi128(sums, halves, 0x11);
    }
    previous_ = blocks;
    // Stops the compiler from putting off the sums and spilling the products.
    asm volatile("" : "+x"(low_), "+x"(middle_), "+x"(high_));
  }

  __m128i sum() const {
    const __m256i both = reduce(low_, middle_ ^ low_ ^ high_, high_);
    return _mm256_castsi256_si128(both) ^ _mm256_extracti128_si256(both, 1);
  }

 private:
  // Beside AES rounds, Zen 3 multiplies more slowly by an operand in memory.
  static __m256i in_register(__m256i a) {
    asm("" : "+x"(a));
    return a;
  }

  __m256i previous_{};
  __m256i low_{};
  __m256i middle_{};
  __m256i high_{};
};

// Adds from one block to a batch of them, which follow each other in the message.
inline __m128i add_batch(const Powers& powers, const std::uint8_t* in, std::size_t blocks,
                         __m128i hash) {
  const std::size_t first = (batch_blocks - blocks) / 4;
  const std::uint8_t* const end = in + blocks * block_size;
  Products products;
#pragma GCC unroll 16
  for (std::size_t quad = first + 1; quad < batch_quads; ++quad) {
    const std::uint8_t* const from = end - 4 * (batch_quads - quad) * block_size;
    products.add(load_two_reversed(from), powers, 2 * quad);
    products.add(load_two_reversed(from + 2 * block_size), powers, 2 * quad + 1);
  }
  // The first quad is filled up in front with zeros. It comes last, so that the other products
  // overlap the previous batch's reduction.
  const std::size_t missing = (batch_blocks - blocks) % 4;
  const auto block = [&](std::size_t i) {
    return i < missing
               ? __m128i{}
               : load_reversed(in + (i - missing) * block_size) ^ (i == missing ? hash : __m128i{});
  };
  products.add(_mm256_set_m128i(block(1), block(0)), powers, 2 * first);
  products.add(_mm256_set_m128i(block(3), block(2)), powers, 2 * first + 1);
  return products.sum();
}

// Adds any number of such blocks.
[[gnu::flatten, gnu::noinline]] inline __m128i add_blocks(const Powers& powers,
                                                          const std::uint8_t* in,
                                                          std::size_t blocks, __m128i hash) {
  for (; blocks >= batch_blocks; blocks -= batch_blocks, in += batch_blocks * block_size) {
    // Stops the compiler from copying the powers to places that are not wiped.
    asm volatile("" ::: "memory");
    hash = add_batch(powers, in, batch_blocks, hash);
  }
  return blocks == 0 ? hash : add_batch(powers, in, blocks, hash);
}

}  // namespace
}  // namespace counterchain::polyval
