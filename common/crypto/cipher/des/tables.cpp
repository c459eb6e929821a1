#include "common/crypto/cipher/des/engines.hpp"

namespace counterchain::des_family {
namespace {

// Rotated left by one bit, which brings the inputs of every other box to the foot of a byte. Four
// bits further on are those of the rest.
struct Halves {
  std::uint32_t left;
  std::uint32_t right;
};

constexpr std::size_t byte_of_box(std::size_t box) {
  return (box % 2 == 0 ? 4 : 0) + (boxes - 1 - box) / 2;
}

// A box followed by P. The index is a whole byte, which spares a mask.
alignas(64) constexpr auto contributions = [] {
  std::array<std::array<std::uint32_t, 256>, boxes> tables{};
  for (std::size_t box = 0; box < boxes; ++box) {
    for (std::size_t byte = 0; byte < 256; ++byte) {
      const std::uint32_t output = substitute(box, byte % 64) << (box_outputs * (boxes - 1 - box));
      tables[byte_of_box(box)][byte] =
          std::rotl(static_cast<std::uint32_t>(choose_bits(output, half_bits, permutation_p)), 1);
    }
  }
  return tables;
}();

// An XOR that the compiler cannot regroup with others.
[[gnu::always_inline]] inline std::uint32_t join(std::uint32_t a, std::uint32_t b) {
  std::uint32_t joined = a ^ b;
  asm("" : "+r"(joined));
  return joined;
}

template <std::size_t Count>
[[gnu::always_inline]] inline void run_round(const auto& key_of,
                                             const std::uint32_t (&right)[Count],
                                             std::uint32_t (&left)[Count]) {
  for (std::size_t i = 0; i < Count; ++i) {
    const TableKey& key = key_of(i);
    const TableKey keyed{right[i] ^ key[0], std::rotr(right[i], 4) ^ key[1]};
    const auto of = [&](std::size_t byte) {
      return contributions[byte][keyed[byte / 4] >> byte % 4 * 8 & 0xff];
    };
    // A lone chain waits for this, so the terms are joined in the order in which they arrive.
    const std::uint32_t early = join(join(left[i], of(0)), join(of(3), of(1)));
    left[i] = join(early, join(of(4), of(2))) ^ join(join(of(7), of(5)), of(6));
  }
}

struct BitSwap {
  unsigned distance;
  std::uint64_t mask;

  std::uint64_t operator()(std::uint64_t word) const {
    const std::uint64_t change = (word ^ word >> distance) & mask;
    return word ^ change ^ change << distance;
  }
};

// Three swaps transpose the bits, and two gather the even bytes below the odd ones.
constexpr std::array<BitSwap, 5> initial_permutation{{{7, 0x00aa00aa00aa00aa},
                                                      {14, 0x0000cccc0000cccc},
                                                      {28, 0x00000000f0f0f0f0},
                                                      {8, 0x0000ff000000ff00},
                                                      {16, 0x00000000ffff0000}}};

Halves to_halves(std::uint64_t block) {
  for (const BitSwap& swap : initial_permutation) {
    block = swap(block);
  }
  return {std::rotl(static_cast<std::uint32_t>(block), 1),
          std::rotl(static_cast<std::uint32_t>(block >> 32), 1)};
}

std::uint64_t to_block(Halves halves) {
  std::uint64_t block = std::uint64_t{std::rotr(halves.right, 1)} << 32 | std::rotr(halves.left, 1);
  for (std::size_t left = initial_permutation.size(); left > 0; --left) {
    block = initial_permutation[left - 1](block);
  }
  return block;
}

using LaneKeys = std::array<TableKey, chain_lanes>;

// Each gives the key for the i-th of the blocks that run together.
auto keys_from(const TableKey& key, std::size_t /*first_lane*/) {
  return [&key](std::size_t) -> const TableKey& { return key; };
}
auto keys_from(const LaneKeys& keys, std::size_t first_lane) {
  return [first = &keys[first_lane]](std::size_t i) -> const TableKey& { return first[i]; };
}

template <typename Key, std::size_t Count>
[[gnu::always_inline]] inline void run_passes(const KeyOrder<Key>& keys, std::size_t first_lane,
                                              std::array<Halves, Count>& all) {
  KeyOrder order = keys;
  std::uint32_t left[Count];
  std::uint32_t right[Count];
  for (std::size_t i = 0; i < Count; ++i) {
    left[i] = all[i].left;
    right[i] = all[i].right;
  }
  for (std::size_t pass = 0; pass < keys.passes; ++pass) {
#pragma GCC unroll 1
    for (std::size_t round = 1; round < keys.rounds; round += 2) {
      run_round(keys_from(order.next(), first_lane), right, left);
      run_round(keys_from(order.next(), first_lane), left, right);
    }
    if (keys.rounds % 2 != 0) {
      run_round(keys_from(order.next(), first_lane), right, left);
    } else {
      std::swap(left, right);
    }
  }
  for (std::size_t i = 0; i < Count; ++i) {
    all[i] = {left[i], right[i]};
  }
}

// Apart from a chain's loop, whose variables would take the halves' registers.
template <std::size_t Count>
[[gnu::noinline]] void run_passes_apart(const KeyOrder<LaneKeys>& keys, std::size_t first_lane,
                                        std::array<Halves, Count>& all) {
  run_passes(keys, first_lane, all);
}

// One block waits on its own lookups. This many keep the processor busy.
constexpr std::size_t interleaved = 4;

template <std::size_t Count>
void run_blocks(KeyOrder<TableKey> keys, ByteView in, MutableBytes out) {
  std::size_t at = 0;
  for (; at + Count * block_bytes <= in.size(); at += Count * block_bytes) {
    std::array<Halves, Count> blocks;
    for (std::size_t i = 0; i < Count; ++i) {
      blocks[i] = to_halves(load_le64(&in[at + i * block_bytes]));
    }
    run_passes(keys, 0, blocks);
    for (std::size_t i = 0; i < Count; ++i) {
      store_le64(to_block(blocks[i]), &out[at + i * block_bytes]);
    }
  }
  if constexpr (Count > 1) {
    run_blocks<Count - 1>(keys, in.subspan(at), out.subspan(at));
  }
}

// Chains between the halves, so that no block waits for the permutations of the one before.
template <std::size_t Count>
void run_columns(KeyOrder<LaneKeys> keys, std::span<Row> rows, std::size_t first, std::size_t end) {
  for (; first + Count <= end; first += Count) {
    std::array<Halves, Count> chains;
    for (std::size_t i = 0; i < Count; ++i) {
      chains[i] = to_halves(rows.front()[first + i]);
    }
    for (Row& row : rows.subspan(1)) {
      for (std::size_t i = 0; i < Count; ++i) {
        const Halves plain = to_halves(row[first + i]);
        chains[i] = {chains[i].left ^ plain.left, chains[i].right ^ plain.right};
      }
      run_passes_apart(keys, first, chains);
      for (std::size_t i = 0; i < Count; ++i) {
        row[first + i] = to_block(chains[i]);
      }
    }
  }
  if constexpr (Count > 1) {
    run_columns<Count - 1>(keys, rows, first, end);
  }
}

void run_rows(KeyOrder<LaneKeys> keys, std::span<Row> rows, std::size_t chains) {
  run_columns<interleaved>(keys, rows, 0, chains);
}

void set_lane_keys(LaneKeys& keys, std::size_t lane, std::uint64_t round_key) {
  std::ranges::fill(std::span(keys).subspan(lane), table_key(round_key));
}

}  // namespace

TableKey table_key(std::uint64_t round_key) {
  TableKey key{};
  for (std::size_t box = 0; box < boxes; ++box) {
    key[byte_of_box(box) / 4] |= key_for_box(round_key, box) << byte_of_box(box) % 4 * 8;
  }
  return key;
}

void blocks_by_table(KeyOrder<TableKey> keys, ByteView in, MutableBytes out) {
  run_blocks<interleaved>(keys, in, out);
}

std::unique_ptr<ChainEngine> chains_by_table(LaneSchedules schedules) {
  return make_chain_engine<LaneKeys, set_lane_keys, run_rows>(schedules);
}

}  // namespace counterchain::des_family
