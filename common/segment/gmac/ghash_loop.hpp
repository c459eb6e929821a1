#pragma once

#include <immintrin.h>

#include <cstdint>
#include <cstring>

// GHASH by way of POLYVAL, whose bit order suits the carry-less multiplier: reverse the bytes of
// every block and multiply the key by x (RFC 8452, appendix A).
// `V` names a vector of `V::blocks` blocks and its operations. Everything is static or depends on
// `V`, so that the linker shares no code between instruction sets.
namespace counterchain::ghash {

inline constexpr std::size_t block_size = 16;
// Vectors that share one reduction.
inline constexpr std::size_t batch_vectors = 16;

static inline __m128i reversed_order() {
  return _mm_set_epi64x(0x0001020304050607, 0x08090a0b0c0d0e0f);
}

// x^128 modulo POLYVAL's polynomial.
static inline __m128i polynomial() { return _mm_set_epi32(static_cast<int>(0xc2000000), 0, 0, 1); }

static inline __m128i load_reversed(const std::uint8_t* from) {
  return _mm_shuffle_epi8(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from)),
                          reversed_order());
}

static inline __m128i times_x(__m128i a) {
  const __m128i overflow = _mm_srai_epi32(_mm_shuffle_epi32(a, 0xff), 31);
  const __m128i carry = _mm_slli_si128(_mm_srli_epi64(a, 63), 8);
  return _mm_slli_epi64(a, 1) ^ carry ^ (overflow & polynomial());
}

// (low + middle x^64 + high x^128) / x^128, by Montgomery's method.
static inline __m128i reduce(__m128i low, __m128i middle, __m128i high) {
  const auto fold = [](__m128i a) {
    return _mm_shuffle_epi32(a, 0x4e) ^ _mm_clmulepi64_si128(a, polynomial(), 0x10);
  };
  return high ^ fold(middle ^ fold(low));
}

static inline __m128i multiply(__m128i a, __m128i b) {
  return reduce(_mm_clmulepi64_si128(a, b, 0x00),
                _mm_clmulepi64_si128(a, b, 0x01) ^ _mm_clmulepi64_si128(a, b, 0x10),
                _mm_clmulepi64_si128(a, b, 0x11));
}

static inline void store_reversed(__m128i block, std::uint8_t* to) {
  _mm_storeu_si128(reinterpret_cast<__m128i*>(to), _mm_shuffle_epi8(block, reversed_order()));
}

// The key's powers, falling to the first, in the order of the blocks that they multiply.
template <typename V>
struct Powers {
  V::Vector whole[batch_vectors];
  // The sum of each block's 64-bit halves, which Karatsuba's third product takes.
  V::Vector halves[batch_vectors];
};

template <typename V>
void raise(__m128i key, Powers<V>& powers) {
  __m128i lanes[V::blocks];
  __m128i step = key;
  lanes[V::blocks - 1] = key;
  for (std::size_t lane = V::blocks - 1; lane-- > 0;) {
    lanes[lane] = step = multiply(step, key);
  }
  for (std::size_t i = batch_vectors; i-- > 0;) {
    std::memcpy(&powers.whole[i], lanes, sizeof lanes);
    powers.halves[i] = V::sum_of_halves(powers.whole[i]);
    for (__m128i& lane : lanes) {
      lane = multiply(lane, step);
    }
  }
  explicit_bzero(lanes, sizeof lanes);
}

template <typename V>
__m128i add_batch(const Powers<V>& powers, const std::uint8_t* in, __m128i hash) {
  typename V::Vector low{};
  typename V::Vector middle{};
  typename V::Vector high{};
  const auto add_product = [&](V::Vector blocks, std::size_t i) {
    low ^= V::template product<0x00>(blocks, powers.whole[i]);
    high ^= V::template product<0x11>(blocks, powers.whole[i]);
    middle ^= V::template product<0x00>(V::sum_of_halves(blocks), powers.halves[i]);
    // Stops the compiler from putting off the sums and spilling the products.
    asm("" : "+x"(low), "+x"(middle), "+x"(high));
  };
#pragma GCC unroll 16
  for (std::size_t i = 1; i < batch_vectors; ++i) {
    add_product(V::load_reversed(in + i * V::blocks * block_size), i);
  }
  // Last, so that the other products overlap the previous batch's reduction.
  add_product(V::load_reversed(in) ^ V::widen(hash), 0);
  return reduce(V::sum_of_blocks(low), V::sum_of_blocks(middle ^ low ^ high),
                V::sum_of_blocks(high));
}

// Returns the number of blocks that made whole batches, and so were added.
template <typename V>
std::size_t add_batches(const std::uint8_t* hash_key, const std::uint8_t* in, std::size_t blocks,
                        std::uint8_t* hash) {
  constexpr std::size_t batch_blocks = batch_vectors * V::blocks;
  if (blocks < batch_blocks) {
    return 0;
  }
  Powers<V> powers;
  raise(times_x(load_reversed(hash_key)), powers);
  __m128i sum = load_reversed(hash);
  std::size_t done = 0;
  for (; blocks - done >= batch_blocks; done += batch_blocks) {
    // Stops the compiler from copying the powers to places that are not wiped.
    asm("" : "+m"(powers));
    sum = add_batch(powers, in + done * block_size, sum);
  }
  explicit_bzero(&powers, sizeof powers);
  store_reversed(sum, hash);
  return done;
}

}  // namespace counterchain::ghash
