#include "common/crypto/cipher/lanes_tuning.hpp"

#include "common/crypto/cipher/serpent/keyed.hpp"
#include "common/crypto/cipher/serpent/rounds.hpp"
#include "common/crypto/cipher/serpent/ternary_boxes.hpp"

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

#if HWY_TARGET == HWY_AVX3
// These cannot insist on being inlined, since their callers belong to no one instruction set.
struct Gates {
  static void add_two(Word& sum, const Word& a, const Word& b) {
    const Word wires[] = {sum, a, b};
    sum = through<circuits::TernaryGate{0x96, 0, 1, 2}>(wires);
  }
  template <int Box>
  static void forward(Word (&x)[4], const auto& key) {
    run<circuits::serpent_keyed_boxes, Box>(x, key);
  }

  template <int Box>
  static void backward(Word (&x)[4], const auto& key) {
    run<circuits::serpent_ternary_inverses, Box>(x, key);
    serpent_rounds::add_key(x, key);
  }

 private:
  template <circuits::TernaryGate Gate>
  HWY_INLINE static Word through(const Word* wires) {
    return reinterpret_cast<Word>(_mm512_ternarylogic_epi32(
        reinterpret_cast<__m512i>(wires[Gate.a]), reinterpret_cast<__m512i>(wires[Gate.b]),
        reinterpret_cast<__m512i>(wires[Gate.c]), Gate.table));
  }

  template <const auto& Table, int Box, std::size_t... Numbers>
  HWY_INLINE static void run_gates(Word* wires, std::index_sequence<Numbers...> /*gates*/) {
    ((wires[circuits::TernaryCircuit::inputs + Numbers] =
          through<Table[Box].gates[Numbers]>(wires)),
     ...);
  }

  template <const auto& Table, int Box>
  HWY_INLINE static void run(Word (&x)[4], const auto& key) {
    constexpr const circuits::TernaryCircuit& circuit = Table[Box];
    Word wires[circuits::TernaryCircuit::inputs + circuit.gate_count()];
    for (std::size_t i = 0; i < 4; ++i) {
      wires[i] = x[i];
      wires[4 + i] = Word{} ^ key[i];
    }
    run_gates<Table, Box>(wires, std::make_index_sequence<circuit.gate_count()>());
    for (std::size_t i = 0; i < 4; ++i) {
      x[i] = wires[circuit.outputs[i]];
    }
  }
};
#else
using Gates = serpent_rounds::PlainGates;
#endif

template <Direction Way, std::size_t Width>
HWY_NOINLINE HWY_FLATTEN void run_rounds(Vector (&group)[Width], const auto& keys,
                                         unsigned rounds) {
  Word sets[Width / 4][4];
  for (std::size_t set = 0; set < Width / 4; ++set) {
    to_words(&group[4 * set], sets[set]);
  }
  serpent_rounds::run_rounds<Way, Gates>(sets, keys, rounds, serpent_rounds::boxes);
  for (std::size_t set = 0; set < Width / 4; ++set) {
    to_blocks(sets[set], &group[4 * set]);
  }
}

struct SerpentLanes : KeyedSerpent {
  using KeyedSerpent::KeyedSerpent;

  template <Direction Way, std::size_t Width>
  HWY_INLINE void run_group(Vector (&group)[Width]) const {
    run_rounds<Way>(group, round_keys, rounds);
  }
};

// The round keys of more would not fit the first-level cache.
constexpr std::size_t keyed_width = 8;

// The keys of a group's blocks. Each half of a key lies as its block does.
struct GroupKeys {
  Vector halves[2][keyed_width];
  serpent_rounds::RoundKeys<Word> round_keys[keyed_width / 4];
};

HWY_NOINLINE void expand_keys(ByteView keys, GroupKeys& group) {
  for (std::size_t i = 0; i < keys.size() / Block128::size; ++i) {
    auto* half = reinterpret_cast<std::uint8_t*>(group.halves[i % 2]);
    std::memcpy(half + i / 2 * Block128::size, &keys[i * Block128::size], Block128::size);
  }
#pragma GCC unroll 1
  for (std::size_t set = 0; set < keyed_width / 4; ++set) {
    Word words[8];
    to_words(&group.halves[0][4 * set], &words[0]);
    to_words(&group.halves[1][4 * set], &words[4]);
    serpent_rounds::expand_key(words, group.round_keys[set], serpent_rounds::boxes);
  }
}

void key_per_block(unsigned rounds, Direction direction, ByteView keys, ByteView in,
                   MutableBytes out) {
  GroupKeys group_keys{};
  Vector group[keyed_width]{};
  for (std::size_t at = 0; at < in.size(); at += sizeof group) {
    const std::size_t size = std::min(sizeof group, in.size() - at);
    std::memcpy(static_cast<void*>(group), &in[at], size);
    expand_keys(keys.subspan(2 * at, 2 * size), group_keys);
    if (direction == Direction::encrypt) {
      run_rounds<Direction::encrypt>(group, group_keys.round_keys, rounds);
    } else {
      run_rounds<Direction::decrypt>(group, group_keys.round_keys, rounds);
    }
    std::memcpy(&out[at], group, size);
  }
  wipe(&group_keys, sizeof group_keys);
  wipe_traces();
}

Kernel serpent_kernel(unsigned rounds) {
  return {.constant_time = true,
          .make = maker_of<LaneCipher<SerpentLanes>>(rounds),
          .key_per_block = std::bind_front(key_per_block, rounds)};
}

}  // namespace
}  // namespace counterchain::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace counterchain {

std::vector<Kernel> serpent_lane_kernels(unsigned rounds) {
  return COUNTERCHAIN_LANE_KERNELS(serpent_kernel, rounds);
}

}  // namespace counterchain
#endif
