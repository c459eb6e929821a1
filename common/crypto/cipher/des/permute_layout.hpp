#pragma once

#include <algorithm>

#include "common/crypto/cipher/des/standard.hpp"

// The layout and the constants of the VBMI engine.
//
// A half is expanded to a byte for each box, and split into two sides of four bytes. A vector holds
// one side of sixteen chains. The boxes' outputs meet in one 32-bit word, a nibble from each.
namespace counterchain::des_family::permutes {

struct Placing {
  // Of that word.
  std::size_t nibble;
  // The bit of the nibble for each output, and of the box's byte for each input.
  std::array<std::size_t, box_outputs> outputs;
  std::array<std::size_t, box_inputs> inputs;

  constexpr std::size_t side() const { return (nibble + 1) / 2 % 2; }
  // Among the eight of both sides.
  constexpr std::size_t byte() const { return 4 * side() + nibble / 2; }
};

// Any order gives the right result. In this one, which simulated annealing has found, three shifts
// of the word bring each box its six inputs.
inline constexpr std::array<Placing, boxes> placings{{{1, {1, 2, 0, 3}, {3, 5, 2, 0, 1, 4}},
                                                      {4, {0, 3, 1, 2}, {0, 3, 2, 1, 4, 5}},
                                                      {2, {3, 0, 1, 2}, {0, 3, 2, 5, 1, 4}},
                                                      {5, {1, 3, 2, 0}, {0, 4, 2, 1, 5, 3}},
                                                      {3, {0, 2, 1, 3}, {3, 1, 2, 4, 0, 5}},
                                                      {6, {2, 0, 1, 3}, {0, 5, 1, 3, 2, 4}},
                                                      {0, {0, 3, 2, 1}, {1, 3, 2, 4, 0, 5}},
                                                      {7, {1, 3, 2, 0}, {0, 5, 4, 2, 3, 1}}}};

template <std::size_t Size>
constexpr unsigned placed(unsigned value, const std::array<std::size_t, Size>& places) {
  unsigned result = 0;
  for (std::size_t bit = 0; bit < Size; ++bit) {
    result |= bit_of(value, Size, bit) << places[bit];
  }
  return result;
}

// A permute looks up 64 bytes, which hold two boxes of one side.
struct Lookup {
  alignas(64) std::array<std::uint8_t, 64> table;
  // What the words of a lane's two chains take from it.
  std::uint64_t mask;
};

// Two for each side.
inline constexpr auto lookups = [] {
  std::array<Lookup, 4> all{};
  for (std::size_t box = 0; box < boxes; ++box) {
    const Placing& placing = placings[box];
    Lookup& lookup = all[placing.byte() / 2];
    lookup.mask |= 0xf0000000fULL << 4 * placing.nibble;
    for (unsigned input = 0; input < 64; ++input) {
      lookup.table[placed(input, placing.inputs)] |= static_cast<std::uint8_t>(
          placed(substitute(box, input), placing.outputs) << placing.nibble % 2 * 4);
    }
  }
  return all;
}();

// Moves bits within 64-bit lanes, as a sum of masked multishifts. Each of those gives every byte
// eight bits in a row, from a place of its own.
struct Moves {
  constexpr void add(std::size_t from, std::size_t byte, std::size_t bit) {
    const std::uint64_t start = (from - bit) % 64;
    std::size_t term = 0;
    while ((masks[term] >> 8 * byte & 0xff) != 0 && (starts[term] >> 8 * byte & 0xff) != start) {
      ++term;
    }
    starts[term] |= start << 8 * byte;
    masks[term] |= std::uint64_t{1} << (8 * byte + bit);
    terms = std::max(terms, term + 1);
  }

  std::size_t terms = 0;
  std::array<std::uint64_t, 8> starts{};
  std::array<std::uint64_t, 8> masks{};
};

// P and the expansion, for the two chains in a lane.
constexpr Moves from_outputs_to(std::size_t side) {
  Moves moves;
  for (std::size_t box = 0; box < boxes; ++box) {
    for (std::size_t input = 0; placings[box].side() == side && input < box_inputs; ++input) {
      const std::size_t output = permutation_p[source_of(box, input)] - 1;
      const Placing& source = placings[output / box_outputs];
      for (const std::size_t chain : {0, 1}) {
        moves.add(32 * chain + 4 * source.nibble + source.outputs[output % box_outputs],
                  4 * chain + placings[box].byte() % 4, placings[box].inputs[input]);
      }
    }
  }
  return moves;
}

inline constexpr std::array from_outputs{from_outputs_to(0), from_outputs_to(1)};
static_assert(from_outputs[0].terms == 3 && from_outputs[1].terms == 3);

// Where the initial permutation finds a bit of a half, in a block that is read as little-endian.
constexpr std::size_t place_in_block(std::size_t half, std::size_t bit) {
  return 8 * (7 - bit % 8) + column_of(half, bit / 8);
}

// These have one chain in a lane, with both sides of a half.
constexpr Moves from_block_to(std::size_t half) {
  Moves moves;
  for (std::size_t box = 0; box < boxes; ++box) {
    for (std::size_t input = 0; input < box_inputs; ++input) {
      moves.add(place_in_block(half, source_of(box, input)), placings[box].byte(),
                placings[box].inputs[input]);
    }
  }
  return moves;
}

constexpr Moves to_block_from(std::size_t half) {
  Moves moves;
  for (std::size_t bit = 0; bit < half_bits; ++bit) {
    const Placing& placing = placings[bit / box_outputs];
    const std::size_t place = place_in_block(half, bit);
    moves.add(8 * placing.byte() + placing.inputs[1 + bit % box_outputs], place / 8, place % 8);
  }
  return moves;
}

inline constexpr std::array from_block{from_block_to(0), from_block_to(1)};
inline constexpr std::array to_block{to_block_from(0), to_block_from(1)};

}  // namespace counterchain::des_family::permutes
