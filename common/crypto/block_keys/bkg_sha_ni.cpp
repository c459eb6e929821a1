#include <immintrin.h>

#include "common/crypto/block_keys/bkg.hpp"

namespace counterchain {
namespace {

// FIPS 180-4, sections 4.2.2 and 5.3.3. The instructions hold the state as words F E B A and H G D
// C.
constexpr std::uint32_t round_constants[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};
constexpr std::uint32_t initial_feba[4] = {0x9b05688c, 0x510e527f, 0xbb67ae85, 0x6a09e667};
constexpr std::uint32_t initial_hgdc[4] = {0x5be0cd19, 0x1f83d9ab, 0xa54ff53a, 0x3c6ef372};
// What follows a message of 256 bits in its one block.
constexpr std::uint32_t padding[8] = {0x80000000, 0, 0, 0, 0, 0, 0, 256};

__m128i load(const void* from) { return _mm_loadu_si128(static_cast<const __m128i*>(from)); }
void store(__m128i value, void* to) { _mm_storeu_si128(static_cast<__m128i*>(to), value); }

// Replaces 32 bytes with their SHA-256.
void hash(__m128i& front, __m128i& back) {
  const __m128i swap_words = _mm_set_epi8(12, 13, 14, 15, 8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3);
  const __m128i reverse = _mm_set_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  __m128i words[4] = {_mm_shuffle_epi8(front, swap_words), _mm_shuffle_epi8(back, swap_words),
                      load(padding), load(&padding[4])};
  __m128i feba = load(initial_feba);
  __m128i hgdc = load(initial_hgdc);
#pragma GCC unroll 16
  for (std::size_t i = 0; i < 16; ++i) {
    __m128i& four = words[i % 4];
    if (i >= 4) {
      const __m128i latest = words[(i + 3) % 4];
      four = _mm_add_epi32(_mm_sha256msg1_epu32(four, words[(i + 1) % 4]),
                           _mm_alignr_epi8(latest, words[(i + 2) % 4], 4));
      four = _mm_sha256msg2_epu32(four, latest);
    }
    const __m128i addends = _mm_add_epi32(four, load(&round_constants[4 * i]));
    hgdc = _mm_sha256rnds2_epu32(hgdc, feba, addends);
    feba = _mm_sha256rnds2_epu32(feba, hgdc, _mm_unpackhi_epi64(addends, addends));
  }
  feba = _mm_add_epi32(feba, load(initial_feba));
  hgdc = _mm_add_epi32(hgdc, load(initial_hgdc));
  front = _mm_shuffle_epi8(_mm_unpackhi_epi64(hgdc, feba), reverse);
  back = _mm_shuffle_epi8(_mm_unpacklo_epi64(hgdc, feba), reverse);
}

}  // namespace

void generate_bkg_with_sha_ni(ByteView key, MutableBytes state, MutableBytes keys) {
  __m128i front = load(state.data());
  __m128i back = load(&state[16]);
  for (std::size_t at = 0; at < keys.size(); at += block_key_size) {
    const __m128i moved_front = _mm_alignr_epi8(back, front, 1);
    back = _mm_xor_si128(_mm_alignr_epi8(front, back, 1), load(&key[16]));
    front = _mm_xor_si128(moved_front, load(key.data()));
    hash(front, back);
    store(front, &keys[at]);
    store(back, &keys[at + 16]);
  }
  store(front, state.data());
  store(back, &state[16]);
}

}  // namespace counterchain
