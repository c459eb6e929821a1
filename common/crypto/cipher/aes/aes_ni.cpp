#include <cstring>

#include "common/crypto/cipher/aes/loops.hpp"
#include "common/crypto/cipher/aes/xmm.hpp"

namespace counterchain::aes {
namespace {

std::uint32_t substitute_bytes(std::uint32_t word) {
  const __m128i columns = _mm_set1_epi32(static_cast<int>(word));
  return _mm_cvtsi128_si32(_mm_aesenclast_si128(columns, _mm_setzero_si128()));
}

enum class Feedback { ciphertext, key_stream };

// As in CBC encryption, the last round's key carries all that is added before the next block.
template <Feedback feedback>
[[gnu::flatten]] void feed_back(const RoundKeys& keys, Cursor at, std::size_t blocks) {
  const __m128i first_key = Xmm::load(keys.key[0]);
  const __m128i both_keys = first_key ^ Xmm::load(keys.key[keys.rounds]);
  __m128i x[1] = {Xmm::load(at.state) ^ first_key};
  for (std::size_t offset = 0; offset < blocks * block_size; offset += block_size) {
    const __m128i in = Xmm::load(at.in + offset);
    middle_rounds<Xmm, Way::encrypt>(keys, x);
    if constexpr (feedback == Feedback::ciphertext) {
      x[0] = Xmm::encrypt_last_round(x[0], both_keys ^ in);
      Xmm::store(x[0] ^ first_key, at.out + offset);
    } else {
      x[0] = Xmm::encrypt_last_round(x[0], both_keys);
      Xmm::store(x[0] ^ first_key ^ in, at.out + offset);
    }
  }
  Xmm::store(x[0] ^ first_key, at.state);
}

}  // namespace

constinit const Routines aes_ni_routines = routines_for<Xmm>();

// FIPS 197, sections 5.2 and 5.3.5.
void expand_key(const std::uint8_t* key, std::size_t key_size, std::size_t rounds,
                RoundKeys& encryption, RoundKeys& decryption) {
  const std::size_t key_words = key_size / 4;
  std::uint32_t words[4 * (max_rounds + 1)] = {};
  std::memcpy(words, key, key_size);
  std::uint32_t word = words[key_words - 1];
  std::uint32_t round_constant = 1;
  for (std::size_t i = key_words, column = 0; i < 4 * (rounds + 1); ++i) {
    if (column == 0) {
      word = substitute_bytes(word >> 8 | word << 24) ^ round_constant;
      round_constant = round_constant == 0x80 ? 0x1b : round_constant << 1;
    } else if (column == 4 && key_words == 8) {
      word = substitute_bytes(word);
    }
    word ^= words[i - key_words];
    words[i] = word;
    column = column + 1 == key_words ? 0 : column + 1;
  }
  std::memcpy(encryption.key, words, sizeof words);

  encryption.rounds = decryption.rounds = rounds;
  for (std::size_t round = 0; round <= rounds; ++round) {
    const __m128i mirrored = Xmm::load(encryption.key[rounds - round]);
    const bool outer = round == 0 || round == rounds;
    Xmm::store(outer ? mirrored : Xmm::unmix_columns(mirrored), decryption.key[round]);
  }
}

void cfb_encrypt(const RoundKeys& keys, Cursor at, std::size_t blocks) {
  feed_back<Feedback::ciphertext>(keys, at, blocks);
}

void ofb_xor(const RoundKeys& keys, Cursor at, std::size_t blocks) {
  feed_back<Feedback::key_stream>(keys, at, blocks);
}

}  // namespace counterchain::aes
