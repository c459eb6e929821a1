#include <cstring>

#include "common/crypto/ghash/ghash_vpclmul.hpp"
#include "common/crypto/ghash/polyval.hpp"

namespace counterchain {
namespace {

using namespace polyval;

// The same powers, a quad in each vector.
struct WidePowers {
  __m512i whole[batch_quads];
  __m512i halves[batch_quads / 2];
};

// GCC 12 warns of the unmasked forms' own undefined operands.
__m512i wide_sums_of_halves(__m512i a, __m512i b) {
  return _mm512_maskz_unpacklo_epi64(0xff, a, b) ^ _mm512_maskz_unpackhi_epi64(0xff, a, b);
}

__m256i folded(__m512i a) {
  return _mm512_maskz_extracti64x4_epi64(0xff, a, 0) ^ _mm512_maskz_extracti64x4_epi64(0xff, a, 1);
}

__m128i add_wide_batch(const WidePowers& powers, const std::uint8_t* in, __m128i hash) {
  const __m512i order = _mm512_maskz_broadcast_i32x4(0xffff, reversed_order());
  const auto quad = [&](std::size_t i) {
    return _mm512_shuffle_epi8(_mm512_loadu_si512(in + 4 * i * block_size), order);
  };
  __m512i low{};
  __m512i middle{};
  __m512i high{};
  // The first pair comes last, so that the others overlap the previous batch's reduction.
#pragma GCC unroll 8
  for (std::size_t step = 1; step <= batch_quads / 2; ++step) {
    const std::size_t pair = step % (batch_quads / 2);
    const __m512i a = quad(2 * pair) ^ _mm512_zextsi128_si512(pair == 0 ? hash : __m128i{});
    const __m512i b = quad(2 * pair + 1);
    const __m512i sums = wide_sums_of_halves(a, b);
    low ^= _mm512_clmulepi64_epi128(a, powers.whole[2 * pair], 0x00) ^
           _mm512_clmulepi64_epi128(b, powers.whole[2 * pair + 1], 0x00);
    high ^= _mm512_clmulepi64_epi128(a, powers.whole[2 * pair], 0x11) ^
            _mm512_clmulepi64_epi128(b, powers.whole[2 * pair + 1], 0x11);
    middle ^= _mm512_clmulepi64_epi128(sums, powers.halves[pair], 0x00) ^
              _mm512_clmulepi64_epi128(sums, powers.halves[pair], 0x11);
    // Stops the compiler from putting off the sums, and from copying the powers to the stack.
    asm volatile("" : "+v"(low), "+v"(middle), "+v"(high)::"memory");
  }
  const __m256i both = reduce(folded(low), folded(middle ^ low ^ high), folded(high));
  return _mm256_castsi256_si128(both) ^ _mm256_extracti128_si256(both, 1);
}

}  // namespace

std::size_t ghash_avx512(Ghash hash, const std::uint8_t* in, std::size_t blocks) {
  Powers narrow;
  raise(load_key(hash.key), narrow);
  WidePowers powers;
  std::memcpy(powers.whole, narrow.whole, sizeof powers.whole);
  for (std::size_t pair = 0; pair < batch_quads / 2; ++pair) {
    powers.halves[pair] = wide_sums_of_halves(powers.whole[2 * pair], powers.whole[2 * pair + 1]);
  }
  __m128i sum = load_reversed(hash.value);
  std::size_t done = 0;
  for (; blocks - done >= batch_blocks; done += batch_blocks) {
    sum = add_wide_batch(powers, in + done * block_size, sum);
  }
  store_reversed(sum, hash.value);
  explicit_bzero(&narrow, sizeof narrow);
  explicit_bzero(&powers, sizeof powers);
  return done;
}

}  // namespace counterchain
