// Highway includes this once for each instruction set, after transpose-inl.hpp.

#include <hwy/highway.h>

#include "common/crypto/cipher/des/engines.hpp"
#include "common/crypto/cipher/des/nibbles.hpp"

HWY_BEFORE_NAMESPACE();
namespace counterchain::des_family::HWY_NAMESPACE {

// One byte for each chain.
using ChainTag = hn::Full128<std::uint8_t>;

// The nibbles of one box, and of the box four further on if the vectors are wide enough.
using NibbleTag = hn::CappedTag<std::uint8_t, 2 * chain_lanes>;
using Nibbles = hn::Vec<NibbleTag>;

inline constexpr std::size_t nibble_vectors = boxes * chain_lanes / hn::MaxLanes(NibbleTag());

using NibbleHalf = Nibbles[nibble_vectors];

#if HWY_MAX_BYTES >= 32
HWY_INLINE Nibbles starting_at(const NibbleHalf& half, std::size_t box) {
  const Nibbles pair = half[box % 4];
  return box % boxes < 4 ? pair : hn::SwapAdjacentBlocks(pair);
}

HWY_INLINE Nibbles take_byte(const hn::Vec<ChainTag>* columns, std::size_t half, std::size_t byte) {
  return hn::Combine(NibbleTag(), columns[column_of(half, byte + 2)],
                     columns[column_of(half, byte)]);
}

HWY_INLINE void put_byte(Nibbles value, hn::Vec<ChainTag>* columns, std::size_t half,
                         std::size_t byte) {
  columns[column_of(half, byte)] = hn::LowerHalf(ChainTag(), value);
  columns[column_of(half, byte + 2)] = hn::UpperHalf(ChainTag(), value);
}
#else
HWY_INLINE Nibbles starting_at(const NibbleHalf& half, std::size_t box) {
  return half[box % boxes];
}

HWY_INLINE Nibbles take_byte(const Nibbles* columns, std::size_t half, std::size_t byte) {
  return columns[column_of(half, byte)];
}

HWY_INLINE void put_byte(Nibbles value, Nibbles* columns, std::size_t half, std::size_t byte) {
  columns[column_of(half, byte)] = value;
}
#endif

HWY_INLINE Nibbles load(const PerBox& table, std::size_t box) {
  return hn::Load(NibbleTag(), table[box].data());
}

HWY_INLINE Nibbles look_up(const PerBox& table, std::size_t box, Nibbles index) {
  return hn::TableLookupBytes(load(table, box), index);
}

// The high nibbles of the result are rubbish.
HWY_INLINE Nibbles shuffle_box(const ShuffledKey& key, const NibbleHalf& right, std::size_t box) {
  const auto first = (starting_at(right, box + boxes - 1) & load(nibble_tables.first_input, box)) ==
                     load(key.first_input, box);
  const auto last = (starting_at(right, box + 1) & load(nibble_tables.last_input, box)) ==
                    load(key.last_input, box);
  const Nibbles column = right[box] ^ load(key.column, box);
  const Nibbles two_rows = hn::IfThenElse(first, look_up(nibble_tables.outputs[1], box, column),
                                          look_up(nibble_tables.outputs[0], box, column));
  return hn::IfThenElse(last, shift_pairs_right<4>(NibbleTag(), two_rows), two_rows);
}

template <std::size_t Box, std::size_t Distance>
HWY_INLINE void take_outputs(const NibbleHalf& outputs, NibbleHalf& left) {
  constexpr const PerBox& masks = nibble_tables.taken_from[Distance];
  if constexpr (masks[Box][0] != 0 || masks[(Box + nibble_vectors) % boxes][0] != 0) {
    left[Box] ^= starting_at(outputs, Box + Distance) & load(masks, Box);
  }
}

template <std::size_t... Pairs>
HWY_INLINE void permute_outputs(const NibbleHalf& outputs, NibbleHalf& left,
                                std::index_sequence<Pairs...> /*pairs*/) {
  (take_outputs<Pairs / boxes, Pairs % boxes>(outputs, left), ...);
}

HWY_INLINE void shuffled_round(const ShuffledKey& key, const NibbleHalf& right, NibbleHalf& left) {
  NibbleHalf outputs;
#pragma GCC unroll 8
  for (std::size_t box = 0; box < nibble_vectors; ++box) {
    outputs[box] = shuffle_box(key, right, box);
  }
  permute_outputs(outputs, left, std::make_index_sequence<nibble_vectors * boxes>());
}

// Includes the initial permutation.
HWY_INLINE void xor_row_into(const Row& row, NibbleHalf (&halves)[2]) {
  const ChainTag d;
  const Nibbles low_bits = hn::Set(NibbleTag(), 15);
  hn::Vec<ChainTag> columns[8];
  for (std::size_t i = 0; i < 8; ++i) {
    columns[i] = hn::BitCast(d, hn::LoadU(hn::Full128<std::uint64_t>(), &row[2 * i]));
  }
  split_blocks(d, columns);
  transpose_bits(d, columns);
  for (std::size_t half = 0; half < 2; ++half) {
    for (std::size_t box = 0; box < nibble_vectors; box += 2) {
      const Nibbles byte = take_byte(columns, half, box / 2);
      halves[half][box] ^= look_up(nibble_tables.to_places, box, hn::ShiftRight<4>(byte));
      halves[half][box + 1] ^= look_up(nibble_tables.to_places, box + 1, byte & low_bits);
    }
  }
}

// Includes the final permutation.
HWY_INLINE void store_row(const NibbleHalf (&halves)[2], Row& row) {
  const ChainTag d;
  const hn::Full128<std::uint64_t> blocks;
  hn::Vec<ChainTag> columns[8];
  for (std::size_t half = 0; half < 2; ++half) {
    for (std::size_t box = 0; box < nibble_vectors; box += 2) {
      put_byte(look_up(nibble_tables.from_places, box, halves[half][box]) |
                   look_up(nibble_tables.from_places, box + 1, halves[half][box + 1]),
               columns, half, box / 2);
    }
  }
  transpose_bits(d, columns);
  join_blocks(d, columns);
  for (std::size_t i = 0; i < 8; ++i) {
    hn::StoreU(hn::BitCast(blocks, columns[i]), blocks, &row[2 * i]);
  }
}

inline void run_shuffled(KeyOrder<ShuffledKey> keys, std::span<Row> rows, std::size_t /*chains*/) {
  NibbleHalf halves[2];
  for (std::size_t box = 0; box < nibble_vectors; ++box) {
    halves[0][box] = halves[1][box] = hn::Zero(NibbleTag());
  }
  xor_row_into(rows.front(), halves);
  for (Row& row : rows.subspan(1)) {
    xor_row_into(row, halves);
    KeyOrder order = keys;
    for (std::size_t pass = 0; pass < keys.passes; ++pass) {
#pragma GCC unroll 1
      for (std::size_t round = 1; round < keys.rounds; round += 2) {
        shuffled_round(order.next(), halves[1], halves[0]);
        shuffled_round(order.next(), halves[0], halves[1]);
      }
      if (keys.rounds % 2 != 0) {
        shuffled_round(order.next(), halves[1], halves[0]);
        continue;
      }
      for (std::size_t box = 0; box < nibble_vectors; ++box) {
        std::swap(halves[0][box], halves[1][box]);
      }
    }
    store_row(halves, row);
  }
}

}  // namespace counterchain::des_family::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
