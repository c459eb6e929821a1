#include "common/crypto/cipher/lanes_tuning.hpp"

#include <algorithm>
#include <numeric>

#include "common/crypto/cipher/lanes.hpp"
#include "common/crypto/cipher/speck/keyed.hpp"

namespace counterchain {
namespace {

constexpr unsigned rounds_128 = 32;
constexpr unsigned rounds_192 = 33;
constexpr unsigned rounds_256 = 34;
constexpr unsigned rounds_5r = 5;

// The designers' paper, appendix C, has these for the larger keys.
constexpr KnownAnswer answer_192{"000102030405060708090a0b0c0d0e0f1011121314151617",
                                 "656e7420746f20436869656620486172",
                                 "86183ce05d18bcf9665513133acfe41b"};
constexpr KnownAnswer answer_256{"000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f",
                                 "706f6f6e65722e20496e2074686f7365",
                                 "438f189c8db4ee4e3ef5c00504010941"};
// These are from a separate model of docs/schemes.md, like the one in the tests.
constexpr KnownAnswer answer_5r_192{answer_192.key, answer_192.plaintext,
                                    "cba8e6b14ff82fb741fea60163a345a9"};
constexpr KnownAnswer answer_5r_256{answer_256.key, answer_256.plaintext,
                                    "4dccff5549f89c821fee1ab8a610bf64"};

void do_round(Block128& block, std::uint64_t key) {
  auto& [y, x] = block;
  x = (std::rotr(x, 8) + y) ^ key;
  y = std::rotl(y, 3) ^ x;
}

void undo_round(Block128& block, std::uint64_t key) {
  auto& [y, x] = block;
  y = std::rotr(y ^ x, 3);
  x = std::rotl((x ^ key) - y, 8);
}

std::uint64_t substitute(const KeyedSpeck5r::Sbox& sbox, std::uint64_t word) {
  std::uint64_t result = 0;
  for (int shift = 0; shift < 64; shift += 8) {
    result |= std::uint64_t{sbox[(word >> shift) & 0xff]} << shift;
  }
  return result;
}

std::vector<Kernel> speck_kernels(unsigned rounds) {
  return followed_by(speck_lane_kernels(rounds),
                     scalar_kernel_from(true, maker_of<SingleLaneCipher<KeyedSpeck>>(rounds)));
}

std::vector<Kernel> speck_5r_kernels(unsigned rounds) {
  return followed_by(speck_5r_lane_kernels(rounds),
                     scalar_kernel_from(false, maker_of<SingleLaneCipher<KeyedSpeck5r>>(rounds)));
}

}  // namespace

// The schedule is the round function, with the round's number for a key. The key's later words take
// turns as x.
SpeckSchedule::SpeckSchedule(ByteView key, unsigned rounds) : size_(rounds) {
  std::array<std::uint64_t, 4> words{};
  std::memcpy(words.data(), key.data(), std::min(key.size(), sizeof words));
  for (std::size_t round = 0, turn = 1; round < size_; ++round) {
    keys_[round] = words[0];
    Block128 block{words[0], words[turn]};
    do_round(block, round);
    words[0] = block.low;
    words[turn] = block.high;
    turn = 8 * (turn + 1) < key.size() ? turn + 1 : 1;
  }
  wipe(words.data(), sizeof words);
}

Block128 KeyedSpeck::encrypt(Block128 block) const {
#pragma GCC unroll 8
  for (const std::uint64_t key : round_keys) {
    do_round(block, key);
  }
  return block;
}

Block128 KeyedSpeck::decrypt(Block128 block) const {
#pragma GCC unroll 8
  for (std::size_t round = round_keys.size(); round > 0; --round) {
    undo_round(block, round_keys[round - 1]);
  }
  return block;
}

KeyedSpeck5r::KeyedSpeck5r(ByteView key, unsigned rounds) : round_keys(key, rounds) {
  // RC4's key schedule, keyed with the 16 bytes of the first two round keys.
  std::iota(sbox.begin(), sbox.end(), 0);
  std::uint64_t j = 0;
  for (std::size_t i = 0; i < sbox.size(); ++i) {
    j = (j + sbox[i] + (round_keys[i / 8 % 2] >> (i % 8 * 8))) & 0xff;
    std::swap(sbox[i], sbox[j]);
  }
  for (std::size_t i = 0; i < sbox.size(); ++i) {
    inverse_sbox[sbox[i]] = static_cast<std::uint8_t>(i);
  }
}

Block128 KeyedSpeck5r::encrypt(Block128 block) const {
  for (const std::uint64_t key : round_keys) {
    do_round(block, key);
    block.low = substitute(sbox, block.low);
  }
  return block;
}

Block128 KeyedSpeck5r::decrypt(Block128 block) const {
  for (std::size_t round = round_keys.size(); round > 0; --round) {
    block.low = substitute(inverse_sbox, block.low);
    undo_round(block, round_keys[round - 1]);
  }
  return block;
}

Cipher speck() {
  return {.name = "speck",
          .block_size = 16,
          .key_size = 16,
          .weakness = {},
          // From the designers' paper, appendix C.
          .known_answer = {"000102030405060708090a0b0c0d0e0f", "206d616465206974206571756976616c",
                           "180d575cdffe60786532787951985da6"},
          .kernels = speck_kernels(rounds_128),
          .variants = {.keys = {{128, rounds_128, rounds_128},
                                {192, rounds_192, rounds_192, answer_192},
                                {256, rounds_256, rounds_256, answer_256}},
                       .kernels = speck_kernels}};
}

Cipher speck_5r() {
  return {.name = "speck-5r",
          .block_size = 16,
          .key_size = 16,
          .weakness = "five rounds leave its output measurably biased",
          // Its paper gives none. This one is from tests/data/schemes.tsv.
          .known_answer = {"06bad707122a5f34508a9c36c8402afd", "5c3ef5b25f27624b7f0b6bb6b5ac8cfa",
                           "d5075cde0f868eb25d040e59ba4e8b6c"},
          .kernels = speck_5r_kernels(rounds_5r),
          // The S-box needs two round keys.
          .variants = {.least_rounds = 2,
                       .keys = {{128, rounds_5r, rounds_128},
                                {192, rounds_5r, rounds_192, answer_5r_192},
                                {256, rounds_5r, rounds_256, answer_5r_256}},
                       .kernels = speck_5r_kernels}};
}

}  // namespace counterchain
