#pragma once

#include "common/crypto/cipher/aes/loops.hpp"
#include "common/crypto/cipher/aes/xmm.hpp"

// GHASH by way of POLYVAL, whose bit order suits the carry-less multiplier: reverse the bytes of
// every block and multiply the key by x (RFC 8452, appendix A). `V` is as for AES's loops.
// Only for files that are compiled for VPCLMULQDQ.
namespace counterchain::polyval {
// Each file keeps its own copies, since the files are compiled for different instructions.
namespace {

using aes::block_size;
using aes::Ghash;
using aes::reversed;
using aes::Xmm;

// A batch of vectors shares one reduction. It has rows of sixteen blocks.
inline constexpr std::size_t batch_vectors = 32;
inline constexpr std::size_t row_blocks = 16;
template <typename V>
inline constexpr std::size_t batch_blocks = batch_vectors * V::blocks;

// x^128 modulo POLYVAL's polynomial.
inline __m128i polynomial() { return _mm_set_epi32(static_cast<int>(0xc2000000), 0, 0, 1); }

template <typename V = Xmm>
V::Vector load_reversed(const std::uint8_t* from) {
  return reversed<V>(V::load(from));
}

inline void store_reversed(__m128i a, std::uint8_t* to) { Xmm::store(reversed<Xmm>(a), to); }

inline __m128i load_key(const std::uint8_t* ghash_key) {
  const __m128i a = load_reversed(ghash_key);
  const __m128i overflow = _mm_srai_epi32(_mm_shuffle_epi32(a, 0xff), 31);
  const __m128i carry = _mm_slli_si128(_mm_srli_epi64(a, 63), 8);
  return _mm_slli_epi64(a, 1) ^ carry ^ (overflow & polynomial());
}

// (low + middle x^64 + high x^128) / x^128 in each block, by Montgomery's method.
template <typename V>
V::Vector reduce(typename V::Vector low, typename V::Vector middle, typename V::Vector high) {
  const auto fold = [](V::Vector a) {
    return V::swap_halves(a) ^ V::template carryless<0x10>(a, V::repeat(polynomial()));
  };
  return high ^ fold(middle ^ fold(low));
}

template <typename V = Xmm>
V::Vector multiply(typename V::Vector a, typename V::Vector b) {
  const auto across = V::template carryless<0x01>(a, b);
  return reduce<V>(V::template carryless<0x00>(a, b), across ^ V::template carryless<0x10>(a, b),
                   V::template carryless<0x11>(a, b));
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
template <typename V>
V::Vector sums_of_halves(typename V::Vector a, typename V::Vector b) {
  return V::lower_halves(a, b) ^ V::upper_halves(a, b);
}

// The powers of the key by which a batch's blocks are multiplied, falling to the first.
template <typename V>
struct Powers {
  // In the message, a row's blocks are `block_gap` blocks apart, and the rows `row_gap`. A shorter
  // batch needs only the last so many vectors.
  [[gnu::noinline]] void raise(__m128i key, std::size_t block_gap = 1,
                               std::size_t row_gap = row_blocks,
                               std::size_t vectors = batch_vectors) {
    __m128i by_row = power(key, row_gap);
    __m128i factor = power(key, block_gap);
    __m128i last[V::blocks];
    last[V::blocks - 1] = key;
    extend<Xmm>(last + V::blocks, 1, V::blocks, factor);
    whole[batch_vectors - 1] = V::load(reinterpret_cast<const std::uint8_t*>(last));
    constexpr std::size_t row_vectors = row_blocks / V::blocks;
    extend<V>(whole + batch_vectors, 1, row_vectors, factor);
    extend<V>(whole + batch_vectors, row_vectors, vectors, by_row);
    for (std::size_t pair = (batch_vectors - vectors) / 2; pair < batch_vectors / 2; ++pair) {
      halves[pair] = sums_of_halves<V>(whole[2 * pair], whole[2 * pair + 1]);
    }
  }

  V::Vector whole[batch_vectors];
  V::Vector halves[batch_vectors / 2];

 private:
  // Doubles the powers that are known before `end`, until there are so many.
  template <typename W>
  [[gnu::always_inline]] static void extend(W::Vector* end, std::size_t known, std::size_t wanted,
                                            __m128i& factor) {
    for (; known < wanted; known *= 2) {
      for (auto* power = end - known; power != end; ++power) {
        *(power - known) = multiply<W>(*power, W::repeat(factor));
      }
      factor = multiply(factor, factor);
    }
  }
};

// A batch's sum of products, not yet reduced.
template <typename V>
class Products {
  using Vector = V::Vector;

 public:
  // Plain zeros would become a `rep stos` in the loops, which costs a third of their speed.
  Products() {
    previous_ = previous_low_ = previous_high_ = low_ = middle_ = high_ = in_register(Vector{});
  }

  // Takes vector i of the batch. The two of a pair must follow each other. The empty statements
  // stop the compiler from putting off the work and spilling its operands.
  void add(Vector blocks, const Powers<V>& powers, std::size_t i) {
    const Vector whole = in_register(powers.whole[i]);
    const Vector low = V::template carryless<0x00>(blocks, whole);
    const Vector high = V::template carryless<0x11>(blocks, whole);
    if constexpr (!adds_three) {
      low_ ^= low;
      high_ ^= high;
    } else if (i % 2 != 0) {
      add_two(low_, previous_low_, low);
      add_two(high_, previous_high_, high);
    } else {
      asm volatile("" ::"v"(low), "v"(high));
    }
    if (i % 2 != 0) {
      const Vector sums = sums_of_halves<V>(previous_, blocks);
      const Vector halves = in_register(powers.halves[i / 2]);
      add_two(middle_, V::template carryless<0x00>(sums, halves),
              V::template carryless<0x11>(sums, halves));
    }
    previous_ = blocks;
    previous_low_ = low;
    previous_high_ = high;
    if constexpr (!adds_three) {
      asm volatile("" : "+v"(low_), "+v"(middle_), "+v"(high_));
    }
  }

  __m128i sum() const { return V::sum_of_blocks(reduce<V>(low_, middle_ ^ low_ ^ high_, high_)); }

 private:
  // AVX-512 does that in one instruction.
  static constexpr bool adds_three = V::blocks == 4;

  static void add_two(Vector& sum, Vector a, Vector b) {
    if constexpr (adds_three) {
      // GCC 12 would put the result in another operand, and copy it back.
      asm volatile("vpternlogq $0x96, %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
    } else {
      sum ^= a ^ b;
    }
  }

  // Beside AES rounds, Zen 3 multiplies more slowly by an operand in memory.
  static Vector in_register(Vector a) {
    asm("" : "+v"(a));
    return a;
  }

  Vector previous_;
  Vector previous_low_;
  Vector previous_high_;
  Vector low_;
  Vector middle_;
  Vector high_;
};

// Adds from one block to a batch of them, which follow each other in the message.
template <typename V>
__m128i add_batch(const Powers<V>& powers, const std::uint8_t* in, std::size_t blocks,
                  __m128i hash) {
  constexpr std::size_t pair_blocks = 2 * V::blocks;
  constexpr std::size_t vector_size = V::blocks * block_size;
  const std::size_t first = (batch_blocks<V> - blocks) / pair_blocks;
  const std::uint8_t* const end = in + blocks * block_size;
  Products<V> products;
#pragma GCC unroll 16
  for (std::size_t pair = first + 1; pair < batch_vectors / 2; ++pair) {
    const std::uint8_t* const from = end - (batch_vectors - 2 * pair) * vector_size;
    products.add(load_reversed<V>(from), powers, 2 * pair);
    products.add(load_reversed<V>(from + vector_size), powers, 2 * pair + 1);
  }
  // The first pair comes last, so that the other products overlap the previous batch's reduction.
  if (const std::size_t missing = (batch_blocks<V> - blocks) % pair_blocks; missing == 0) {
    products.add(load_reversed<V>(in) ^ V::only_first(hash), powers, 2 * first);
    products.add(load_reversed<V>(in + vector_size), powers, 2 * first + 1);
  } else {
    std::uint8_t after_zeros[2 * vector_size]{};
    for (std::size_t i = missing; i < pair_blocks; ++i, hash = __m128i{}) {
      Xmm::store(load_reversed(in + (i - missing) * block_size) ^ hash,
                 after_zeros + i * block_size);
    }
    products.add(V::load(after_zeros), powers, 2 * first);
    products.add(V::load(after_zeros + vector_size), powers, 2 * first + 1);
  }
  return products.sum();
}

// Adds any number of such blocks.
template <typename V>
[[gnu::flatten, gnu::noinline]] __m128i add_blocks(const Powers<V>& powers, const std::uint8_t* in,
                                                   std::size_t blocks, __m128i hash) {
  for (; blocks >= batch_blocks<V>; blocks -= batch_blocks<V>, in += batch_blocks<V> * block_size) {
    // Stops the compiler from copying the powers further down the stack.
    asm volatile("" ::: "memory");
    hash = add_batch(powers, in, batch_blocks<V>, hash);
  }
  return blocks == 0 ? hash : add_batch(powers, in, blocks, hash);
}

template <typename V>
void add_to(Ghash hash, const std::uint8_t* in, std::size_t blocks) {
  // Fewer do not repay the making of the powers.
  constexpr std::size_t fewest_in_batches = 32;
  const __m128i key = load_key(hash.key);
  __m128i sum = load_reversed(hash.value);
  if (blocks >= fewest_in_batches) {
    Powers<V> powers;
    powers.raise(key);
    sum = add_blocks(powers, in, blocks, sum);
  } else {
    for (std::size_t i = 0; i < blocks; ++i) {
      sum = multiply(sum ^ load_reversed(in + i * block_size), key);
    }
  }
  store_reversed(sum, hash.value);
}

}  // namespace
}  // namespace counterchain::polyval
