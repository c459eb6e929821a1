#pragma once

// Serpent over a Word that is 32 bits of one block, or one of the compiler's own vectors with those
// bits of many blocks. All of it is inlined, so that it compiles to the caller's instruction set.

#include "common/crypto/cipher/block_cipher.hpp"
#include "common/crypto/cipher/serpent/box_circuits.hpp"

namespace counterchain::serpent_rounds {

inline constexpr int all_rounds = 32;

template <typename Word>
using RoundKeys = Word[all_rounds + 1][4];

// The rounds repeat in eights, one for each S-box.
inline constexpr std::make_integer_sequence<int, 8> boxes;

// x[0] holds the lowest bits. It may be `out`.
template <Direction Way, int Box, typename Word>
[[gnu::always_inline]] inline void substitute(const Word* x, Word (&out)[4]) {
  constexpr const auto& table =
      Way == Direction::encrypt ? circuits::serpent_boxes : circuits::serpent_inverse_boxes;
  circuits::run<table, Box>(out, x[0], x[1], x[2], x[3]);
}

// In place, since a function of no one instruction set cannot return a vector.
template <int Bits, typename Word>
[[gnu::always_inline]] inline void rotate_left(Word& word) {
  word = word << Bits | word >> (32 - Bits);
}

template <typename Word>
[[gnu::always_inline]] inline void mix(Word (&x)[4]) {
  rotate_left<13>(x[0]);
  rotate_left<3>(x[2]);
  x[1] = x[1] ^ x[0] ^ x[2];
  x[3] = x[3] ^ x[2] ^ x[0] << 3;
  rotate_left<1>(x[1]);
  rotate_left<7>(x[3]);
  x[0] = x[0] ^ x[1] ^ x[3];
  x[2] = x[2] ^ x[1] << 7 ^ x[3];
  rotate_left<5>(x[0]);
  rotate_left<22>(x[2]);
}

template <typename Word>
[[gnu::always_inline]] inline void unmix(Word (&x)[4]) {
  rotate_left<32 - 22>(x[2]);
  rotate_left<32 - 5>(x[0]);
  x[2] ^= x[3] ^ x[1] << 7;
  x[0] ^= x[1] ^ x[3];
  rotate_left<32 - 7>(x[3]);
  rotate_left<32 - 1>(x[1]);
  x[3] = x[3] ^ x[2] ^ x[0] << 3;
  x[1] = x[1] ^ x[0] ^ x[2];
  rotate_left<32 - 3>(x[2]);
  rotate_left<32 - 13>(x[0]);
}

template <typename Word, typename Key>
[[gnu::always_inline]] inline void add_key(Word (&x)[4], const Key (&key)[4]) {
  for (int i = 0; i < 4; ++i) {
    x[i] ^= key[i];
  }
}

// Independent sets of words take each round in turn, so that one hides the other's latency. They
// have a key each, or share one.
template <int Box, typename Word, std::size_t Sets, typename Key, std::size_t Keys>
[[gnu::always_inline]] inline void do_round(Word (&sets)[Sets][4],
                                            const RoundKeys<Key> (&keys)[Keys], int first) {
#pragma GCC unroll 2
  for (std::size_t set = 0; set < Sets; ++set) {
    add_key(sets[set], keys[set % Keys][first + Box]);
    substitute<Direction::encrypt, Box>(sets[set], sets[set]);
    if (Box < 7 || first + Box < all_rounds - 1) {
      mix(sets[set]);
    } else {
      add_key(sets[set], keys[set % Keys][all_rounds]);
    }
  }
}

template <int Box, typename Word, std::size_t Sets, typename Key, std::size_t Keys>
[[gnu::always_inline]] inline void undo_round(Word (&sets)[Sets][4],
                                              const RoundKeys<Key> (&keys)[Keys], int first) {
#pragma GCC unroll 2
  for (std::size_t set = 0; set < Sets; ++set) {
    if (Box < 7 || first + Box < all_rounds - 1) {
      unmix(sets[set]);
    } else {
      add_key(sets[set], keys[set % Keys][all_rounds]);
    }
    substitute<Direction::decrypt, Box>(sets[set], sets[set]);
    add_key(sets[set], keys[set % Keys][first + Box]);
  }
}

template <Direction Way, int... Box>
[[gnu::always_inline]] inline void run_all(auto& sets, const auto& keys,
                                           std::integer_sequence<int, Box...> /*boxes*/) {
#pragma GCC unroll 1
  for (int done = 0; done < all_rounds; done += 8) {
    if constexpr (Way == Direction::encrypt) {
      (do_round<Box>(sets, keys, done), ...);
    } else {
      (undo_round<7 - Box>(sets, keys, all_rounds - 8 - done), ...);
    }
  }
}

// `recent` holds the schedule's last eight words, word i at i mod 8. The round is `first + Step`.
template <int Step, typename Word>
[[gnu::always_inline]] inline void make_round_key(Word (&recent)[8], RoundKeys<Word>& keys,
                                                  int first) {
  constexpr std::uint32_t golden_ratio = 0x9e3779b9;
  for (int j = 0; j < 4; ++j) {
    const int i = 4 * Step + j;
    const std::uint32_t constant = golden_ratio ^ static_cast<std::uint32_t>(4 * first + i);
    recent[i % 8] ^= recent[(i + 3) % 8] ^ constant ^ recent[(i + 5) % 8] ^ recent[(i + 7) % 8];
    rotate_left<11>(recent[i % 8]);
  }
  substitute<Direction::encrypt, (11 - Step) % 8>(&recent[4 * Step % 8], keys[first + Step]);
}

// Overwrites `key` with later words of the schedule, which are as secret.
template <typename Word, int... Step>
[[gnu::always_inline]] inline void expand_key(Word (&key)[8], RoundKeys<Word>& keys,
                                              std::integer_sequence<int, Step...> /*boxes*/) {
#pragma GCC unroll 1
  for (int first = 0; first < all_rounds; first += 8) {
    (make_round_key<Step>(key, keys, first), ...);
  }
  make_round_key<0>(key, keys, all_rounds);
}

}  // namespace counterchain::serpent_rounds
