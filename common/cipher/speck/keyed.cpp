#include "common/cipher/lanes_tuning.hpp"

#include "common/cipher/speck/keyed.hpp"

#include <algorithm>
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

std::uint64_t substitute(const KeyedSpeck5r::Sbox& sbox, std::uint64_t word) {
  std::uint64_t result = 0;
  for (int shift = 0; shift < 64; shift += 8) {
    result |= std::uint64_t{sbox[(word >> shift) & 0xff]} << shift;
  }
  return result;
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

}  // namespace counterchain
