#include "common/cipher/lanes_tuning.hpp"

#include "common/cipher/serpent/keyed.hpp"

#include "common/cipher/serpent/rounds.hpp"

namespace counterchain {
namespace {

struct Words {
  std::uint32_t x[1][4];
};

}  // namespace

KeyedSerpent::KeyedSerpent(ByteView key) {
  std::uint32_t words[8];
  std::memcpy(words, key.data(), sizeof words);
  serpent_rounds::expand_key(words, round_keys[0], serpent_rounds::boxes);
  wipe(words, sizeof words);
}

Block128 KeyedSerpent::encrypt(Block128 block) const {
  auto words = std::bit_cast<Words>(block);
  serpent_rounds::encrypt(words.x, round_keys, serpent_rounds::boxes);
  return std::bit_cast<Block128>(words);
}

Block128 KeyedSerpent::decrypt(Block128 block) const {
  auto words = std::bit_cast<Words>(block);
  serpent_rounds::decrypt(words.x, round_keys, serpent_rounds::boxes);
  return std::bit_cast<Block128>(words);
}

}  // namespace counterchain
