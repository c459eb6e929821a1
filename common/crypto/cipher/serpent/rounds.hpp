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

template <typename Gates, typename Word>
[[gnu::always_inline]] inline void mix(Word (&x)[4]) {
  rotate_left<13>(x[0]);
  rotate_left<3>(x[2]);
  Gates::add_two(x[1], x[0], x[2]);
  Gates::add_two(x[3], x[2], x[0] << 3);
  rotate_left<1>(x[1]);
  rotate_left<7>(x[3]);
  Gates::add_two(x[0], x[1], x[3]);
  Gates::add_two(x[2], x[1] << 7, x[3]);
  rotate_left<5>(x[0]);
  rotate_left<22>(x[2]);
}

template <typename Gates, typename Word>
[[gnu::always_inline]] inline void unmix(Word (&x)[4]) {
  rotate_left<32 - 22>(x[2]);
  rotate_left<32 - 5>(x[0]);
  Gates::add_two(x[2], x[3], x[1] << 7);
  Gates::add_two(x[0], x[1], x[3]);
  rotate_left<32 - 7>(x[3]);
  rotate_left<32 - 1>(x[1]);
  Gates::add_two(x[3], x[2], x[0] << 3);
  Gates::add_two(x[1], x[0], x[2]);
  rotate_left<32 - 3>(x[2]);
  rotate_left<32 - 13>(x[0]);
}

template <typename Word, typename Key>
[[gnu::always_inline]] inline void add_key(Word (&x)[4], const Key (&key)[4]) {
  for (int i = 0; i < 4; ++i) {
    x[i] ^= key[i];
  }
}

// A round's parts in gates of two inputs. An instruction set may have a better way.
struct PlainGates {
  [[gnu::always_inline]] static void add_two(auto& sum, const auto& a, const auto& b) {
    sum = sum ^ a ^ b;
  }
  template <int Box>
  [[gnu::always_inline]] static void forward(auto& x, const auto& key) {
    add_key(x, key);
    substitute<Direction::encrypt, Box>(x, x);
  }

  template <int Box>
  [[gnu::always_inline]] static void backward(auto& x, const auto& key) {
    substitute<Direction::decrypt, Box>(x, x);
    add_key(x, key);
  }
};

// Independent sets of words take each step in turn, so that one hides the other's latency. They
// have a key each, or share one.
template <typename Word, std::size_t Sets, typename Key, std::size_t Keys>
[[gnu::always_inline]] inline void add_keys(Word (&sets)[Sets][4],
                                            const RoundKeys<Key> (&keys)[Keys], unsigned round) {
#pragma GCC unroll 4
  for (std::size_t set = 0; set < Sets; ++set) {
    add_key(sets[set], keys[set % Keys][round]);
  }
}

// Returns whether more rounds follow.
template <typename Gates, int Box, typename Word, std::size_t Sets, typename Key, std::size_t Keys>
[[gnu::always_inline]] inline bool do_round(Word (&sets)[Sets][4],
                                            const RoundKeys<Key> (&keys)[Keys], unsigned round,
                                            unsigned rounds) {
#pragma GCC unroll 4
  for (std::size_t set = 0; set < Sets; ++set) {
    if (Box != 0 || round != 0) {
      mix<Gates>(sets[set]);
    }
    Gates::template forward<Box>(sets[set], keys[set % Keys][round]);
  }
  return round + 1 < rounds;
}

template <typename Gates, int Box, typename Word, std::size_t Sets, typename Key, std::size_t Keys>
[[gnu::always_inline]] inline void undo_round(Word (&sets)[Sets][4],
                                              const RoundKeys<Key> (&keys)[Keys], unsigned round,
                                              unsigned rounds) {
  if (round >= rounds) {
    return;
  }
#pragma GCC unroll 4
  for (std::size_t set = 0; set < Sets; ++set) {
    Gates::template backward<Box>(sets[set], keys[set % Keys][round]);
    if (Box != 0 || round != 0) {
      unmix<Gates>(sets[set]);
    }
  }
}

// The last round adds a key in place of the linear layer.
template <Direction Way, typename Gates = PlainGates, int... Box>
[[gnu::always_inline]] inline void run_rounds(auto& sets, const auto& keys, unsigned rounds,
                                              std::integer_sequence<int, Box...> /*boxes*/) {
  if constexpr (Way == Direction::encrypt) {
    for (unsigned first = 0; (do_round<Gates, Box>(sets, keys, first + Box, rounds) && ...);) {
      first += 8;
    }
    add_keys(sets, keys, rounds);
  } else {
    add_keys(sets, keys, rounds);
#pragma GCC unroll 1
    for (unsigned end = (rounds + 7) / 8 * 8; end != 0; end -= 8) {
      (undo_round<Gates, 7 - Box>(sets, keys, end - 1 - Box, rounds), ...);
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
