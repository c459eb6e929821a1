#include "common/cipher/lanes_tuning.hpp"

#include "common/cipher/speck/keyed.hpp"

#include <numeric>

namespace counterchain {
namespace {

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

// The key schedule is the round function, with the round's number for a key.
void expand_key(ByteView key, std::span<std::uint64_t> round_keys) {
  Block128 words = Block128::load(key.data());
  for (std::size_t round = 0; round < round_keys.size(); ++round) {
    round_keys[round] = words.low;
    do_round(words, round);
  }
}

std::uint64_t substitute(const KeyedSpeck5r::Sbox& sbox, std::uint64_t word) {
  std::uint64_t result = 0;
  for (int shift = 0; shift < 64; shift += 8) {
    result |= std::uint64_t{sbox[(word >> shift) & 0xff]} << shift;
  }
  return result;
}

}  // namespace

KeyedSpeck::KeyedSpeck(ByteView key) { expand_key(key, round_keys); }

Block128 KeyedSpeck::encrypt(Block128 block) const {
#pragma GCC unroll 32
  for (const std::uint64_t key : round_keys) {
    do_round(block, key);
  }
  return block;
}

Block128 KeyedSpeck::decrypt(Block128 block) const {
#pragma GCC unroll 32
  for (std::size_t round = round_keys.size(); round > 0; --round) {
    undo_round(block, round_keys[round - 1]);
  }
  return block;
}

KeyedSpeck5r::KeyedSpeck5r(ByteView key) {
  expand_key(key, round_keys);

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
#pragma GCC unroll 5
  for (const std::uint64_t key : round_keys) {
    do_round(block, key);
    block.low = substitute(sbox, block.low);
  }
  return block;
}

Block128 KeyedSpeck5r::decrypt(Block128 block) const {
#pragma GCC unroll 5
  for (std::size_t round = round_keys.size(); round > 0; --round) {
    block.low = substitute(inverse_sbox, block.low);
    undo_round(block, round_keys[round - 1]);
  }
  return block;
}

}  // namespace counterchain
