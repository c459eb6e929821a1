#include "common/crypto/cipher/lanes_tuning.hpp"

#include "common/crypto/cipher/serpent/keyed.hpp"
#include "common/crypto/cipher/serpent/rounds.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/crypto/cipher/serpent/serpent_lanes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "common/crypto/cipher/lanes_cipher.hpp"

#if COUNTERCHAIN_TARGET_HAS_LANES
HWY_BEFORE_NAMESPACE();
namespace counterchain::HWY_NAMESPACE {
namespace {

// The same one of the four words of many blocks. Unlike Highway's types, it may pass through
// templates that belong to no one instruction set.
using Word = std::uint32_t __attribute__((vector_size(sizeof(Vector))));

// Turns four vectors of blocks into a vector for each of a block's four words, or back.
HWY_INLINE void transpose(Vector* four) {
  const hn::ScalableTag<std::uint32_t> as_halves;
  Vector lower[2];
  Vector upper[2];
  for (std::size_t i = 0; i < 2; ++i) {
    const auto a = hn::BitCast(as_halves, four[2 * i]);
    const auto b = hn::BitCast(as_halves, four[2 * i + 1]);
    lower[i] = hn::BitCast(as_words, hn::InterleaveLower(as_halves, a, b));
    upper[i] = hn::BitCast(as_words, hn::InterleaveUpper(as_halves, a, b));
  }
  four[0] = hn::InterleaveLower(as_words, lower[0], lower[1]);
  four[1] = hn::InterleaveUpper(as_words, lower[0], lower[1]);
  four[2] = hn::InterleaveLower(as_words, upper[0], upper[1]);
  four[3] = hn::InterleaveUpper(as_words, upper[0], upper[1]);
}

HWY_INLINE void to_words(const Vector* blocks, Word* words) {
  Vector four[4] = {blocks[0], blocks[1], blocks[2], blocks[3]};
  transpose(four);
  for (std::size_t i = 0; i < 4; ++i) {
    words[i] = reinterpret_cast<Word>(four[i].raw);
  }
}

HWY_INLINE void to_blocks(const Word* words, Vector* blocks) {
  for (std::size_t i = 0; i < 4; ++i) {
    blocks[i].raw = reinterpret_cast<decltype(Vector::raw)>(words[i]);
  }
  transpose(blocks);
}

template <Direction Way, std::size_t Width>
HWY_NOINLINE void run_rounds(Vector (&group)[Width], const auto& keys) {
  Word sets[Width / 4][4];
  for (std::size_t set = 0; set < Width / 4; ++set) {
    to_words(&group[4 * set], sets[set]);
  }
  serpent_rounds::run_all<Way>(sets, keys, serpent_rounds::boxes);
  for (std::size_t set = 0; set < Width / 4; ++set) {
    to_blocks(sets[set], &group[4 * set]);
  }
}

struct SerpentLanes : KeyedSerpent {
  using KeyedSerpent::KeyedSerpent;

  template <Direction Way, std::size_t Width>
  HWY_INLINE void run_group(Vector (&group)[Width]) const {
    run_rounds<Way>(group, round_keys);
  }
};

// The keys of a wide group's blocks. Each half of a key lies as its block does.
struct GroupKeys {
  Vector halves[2][wide];
  serpent_rounds::RoundKeys<Word> round_keys[wide / 4];
};

HWY_NOINLINE void expand_keys(ByteView keys, GroupKeys& group) {
  for (std::size_t i = 0; i < keys.size() / Block128::size; ++i) {
    auto* half = reinterpret_cast<std::uint8_t*>(group.halves[i % 2]);
    std::memcpy(half + i / 2 * Block128::size, &keys[i * Block128::size], Block128::size);
  }
#pragma GCC unroll 1
  for (std::size_t set = 0; set < wide / 4; ++set) {
    Word words[8];
    to_words(&group.halves[0][4 * set], &words[0]);
    to_words(&group.halves[1][4 * set], &words[4]);
    serpent_rounds::expand_key(words, group.round_keys[set], serpent_rounds::boxes);
  }
}

void key_per_block(Direction direction, ByteView keys, ByteView in, MutableBytes out) {
  GroupKeys group_keys{};
  Vector group[wide]{};
  for (std::size_t at = 0; at < in.size(); at += sizeof group) {
    const std::size_t size = std::min(sizeof group, in.size() - at);
    std::memcpy(static_cast<void*>(group), &in[at], size);
    expand_keys(keys.subspan(2 * at, 2 * size), group_keys);
    if (direction == Direction::encrypt) {
      run_rounds<Direction::encrypt>(group, group_keys.round_keys);
    } else {
      run_rounds<Direction::decrypt>(group, group_keys.round_keys);
    }
    std::memcpy(&out[at], group, size);
  }
  wipe(&group_keys, sizeof group_keys);
}

Kernel serpent_kernel() {
  return {.constant_time = true,
          .make = maker_of<LaneCipher<SerpentLanes>>(),
          .key_per_block = key_per_block};
}

}  // namespace
}  // namespace counterchain::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace counterchain {

std::vector<Kernel> serpent_lane_kernels() { return COUNTERCHAIN_LANE_KERNELS(serpent_kernel); }

}  // namespace counterchain
#endif
