// Highway includes this once for each instruction set, after transpose-inl.hpp.

#include <hwy/highway.h>

#include "common/crypto/cipher/des/box_circuits.hpp"
#include "common/crypto/cipher/des/engines.hpp"

HWY_BEFORE_NAMESPACE();
namespace counterchain::des_family::HWY_NAMESPACE {

// A slice holds one bit of many blocks, so the permutations and the expansion only rename slices.
using SliceTag = hn::ScalableTag<std::uint8_t>;
using Slice = hn::Vec<SliceTag>;

inline constexpr std::size_t slice_bytes = hn::MaxLanes(SliceTag());
inline constexpr std::size_t sliced_bytes = 2 * half_bits * slice_bytes;
static_assert(sliced_bytes <= batch_bytes);

// Not circuits::run(), in whose plain operators GCC loses half of the and-nots.
template <circuits::Gate Which>
HWY_INLINE Slice run_gate(const Slice* wires) {
  if constexpr (Which.op == circuits::both) {
    return wires[Which.a] & wires[Which.b];
  } else if constexpr (Which.op == circuits::either) {
    return wires[Which.a] | wires[Which.b];
  } else if constexpr (Which.op == circuits::differ) {
    return wires[Which.a] ^ wires[Which.b];
  } else {
    return hn::AndNot(wires[Which.b], wires[Which.a]);
  }
}

template <std::size_t Box, std::size_t... Gates>
HWY_INLINE void run_box(const SlicedKey& key, const Slice* HWY_RESTRICT right,
                        Slice* HWY_RESTRICT left, std::index_sequence<Gates...> /*gates*/) {
  constexpr const circuits::Circuit& circuit = circuits::des_boxes[Box];
  const SliceTag d;
  const hn::Repartition<std::uint32_t, SliceTag> words;
  Slice wires[box_inputs + 1 + sizeof...(Gates)];
  for (std::size_t input = 0; input < box_inputs; ++input) {
    wires[input] = right[source_of(Box, input)] ^
                   hn::BitCast(d, hn::Set(words, key[Box * box_inputs + input]));
  }
  wires[box_inputs] = hn::Set(d, 0xff);
  ((wires[box_inputs + 1 + Gates] = run_gate<circuit.gates[Gates]>(wires)), ...);

  constexpr std::array destinations{destination_of(Box, 0), destination_of(Box, 1),
                                    destination_of(Box, 2), destination_of(Box, 3)};
  for (std::size_t output = 0; output < box_outputs; ++output) {
    left[destinations[output]] ^= wires[circuit.outputs[output]];
  }
}

template <std::size_t... Boxes>
HWY_NOINLINE void sliced_round(const SlicedKey& key, const Slice* right, Slice* left,
                               std::index_sequence<Boxes...> /*boxes*/) {
  (run_box<Boxes>(key, right, left,
                  std::make_index_sequence<circuits::des_boxes[Boxes].gate_count(box_inputs)>()),
   ...);
}

using SlicedHalves = std::array<Slice*, 2>;

// Includes the initial permutation.
HWY_INLINE void slice_blocks(const std::uint8_t* in, SlicedHalves halves) {
  const SliceTag d;
  Slice by_byte[block_bytes][8];
  for (std::size_t group = 0; group < 8; ++group) {
    Slice vectors[8];
    for (std::size_t i = 0; i < 8; ++i) {
      vectors[i] = hn::LoadU(d, in + (8 * group + i) * slice_bytes);
    }
    split_blocks(d, vectors);
    for (std::size_t byte = 0; byte < block_bytes; ++byte) {
      by_byte[byte][group] = vectors[byte];
    }
  }
  for (std::size_t byte = 0; byte < block_bytes; ++byte) {
    Slice columns[8];
    for (std::size_t group = 0; group < 8; ++group) {
      columns[group] = by_byte[byte][group];
    }
    transpose_bits(d, columns);
    for (std::size_t i = 0; i < 8; ++i) {
      halves[i / 4][8 * (i % 4) + 7 - byte] = columns[column_of(i / 4, i % 4)];
    }
  }
}

// Includes the final permutation.
HWY_INLINE void unslice_blocks(SlicedHalves halves, const std::uint8_t* mask, std::uint8_t* out) {
  const SliceTag d;
  Slice by_group[8][block_bytes];
  for (std::size_t byte = 0; byte < block_bytes; ++byte) {
    Slice columns[8];
    for (std::size_t i = 0; i < 8; ++i) {
      columns[column_of(i / 4, i % 4)] = halves[i / 4][8 * (i % 4) + 7 - byte];
    }
    transpose_bits(d, columns);
    for (std::size_t group = 0; group < 8; ++group) {
      by_group[group][byte] = columns[group];
    }
  }
  for (std::size_t group = 0; group < 8; ++group) {
    Slice vectors[8];
    for (std::size_t byte = 0; byte < block_bytes; ++byte) {
      vectors[byte] = by_group[group][byte];
    }
    join_blocks(d, vectors);
    for (std::size_t i = 0; i < 8; ++i) {
      const std::size_t at = (8 * group + i) * slice_bytes;
      hn::StoreU(mask ? vectors[i] ^ hn::LoadU(d, mask + at) : vectors[i], d, out + at);
    }
  }
}

inline void run_bitsliced(KeyOrder<SlicedKey> keys, const std::uint8_t* in,
                          const std::uint8_t* mask, std::uint8_t* out) {
  Slice slices[2][half_bits];
  SlicedHalves halves{slices[0], slices[1]};
  slice_blocks(in, halves);
  for (std::size_t pass = 0; pass < keys.passes; ++pass) {
    for (std::size_t round = 0; round < keys.rounds; ++round) {
      sliced_round(keys.next(), halves[1], halves[0], std::make_index_sequence<boxes>());
      std::swap(halves[0], halves[1]);
    }
    std::swap(halves[0], halves[1]);
  }
  unslice_blocks(halves, mask, out);
}

}  // namespace counterchain::des_family::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
