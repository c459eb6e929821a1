#pragma once

#include "common/crypto/cipher/des/schedule.hpp"

// The layout and the constants of the shuffled engine.
//
// A half is eight nibbles, one for each box, each in a byte of its own. A nibble is its box's
// column, and its two neighbours each lend a bit of the row. The bits of a nibble are out of order:
// each has a place that no other output of the box that feeds it has. So a box can put its outputs
// straight into their places, and the permutation P needs masks but no shifts.
namespace counterchain::des_family {

// Sixteen bytes for each box. A 32-byte load at box b also gets box b + 4.
struct alignas(32) PerBox {
  using Entries = std::array<std::uint8_t, 16>;

  static constexpr std::size_t slot_of(std::size_t box) { return box % 4 * 2 + box / 4; }
  constexpr Entries& operator[](std::size_t box) { return slots[slot_of(box)]; }
  constexpr const Entries& operator[](std::size_t box) const { return slots[slot_of(box)]; }

  std::array<Entries, boxes> slots;
};

constexpr std::size_t box_feeding(std::size_t bit) {
  return (permutation_p[bit] - 1) / box_outputs;
}

// For each bit of a half, a mask of its place.
using Places = std::array<std::uint8_t, half_bits>;

constexpr bool place_bits_from(std::size_t bit, Places& places) {
  if (bit == half_bits) {
    return true;
  }
  unsigned taken = 0;
  for (std::size_t other = 0; other < bit; ++other) {
    if (other / box_outputs == bit / box_outputs || box_feeding(other) == box_feeding(bit)) {
      taken |= places[other];
    }
  }
  for (const std::uint8_t place : std::array<std::uint8_t, box_outputs>{1, 2, 4, 8}) {
    places[bit] = place;
    if ((taken & place) == 0 && place_bits_from(bit + 1, places)) {
      return true;
    }
  }
  return false;
}

// This colours the edges of a 4-regular bipartite graph, for which four colours always suffice.
inline constexpr Places places = [] {
  Places found{};
  place_bits_from(0, found);
  return found;
}();

constexpr std::uint8_t placed_nibble(std::size_t box, unsigned nibble) {
  unsigned placed = 0;
  for (std::size_t bit = 0; bit < box_outputs; ++bit) {
    placed |= bit_of(nibble, box_outputs, bit) * places[box * box_outputs + bit];
  }
  return static_cast<std::uint8_t>(placed);
}

constexpr unsigned placed_outputs(std::size_t box, unsigned input) {
  unsigned placed = 0;
  for (std::size_t bit = 0; bit < box_outputs; ++bit) {
    placed |= bit_of(substitute(box, input), box_outputs, bit) * places[destination_of(box, bit)];
  }
  return placed;
}

struct NibbleTables {
  PerBox to_places;
  // Gives the nibble where it lies in its byte of the half.
  PerBox from_places;
  // By a box's first input. The low nibble is for a last input of 0, and the high one for 1.
  std::array<PerBox, 2> outputs;
  // The places of a box's first and last inputs in its neighbours.
  PerBox first_input;
  PerBox last_input;
  // What a nibble takes from the box that is so many boxes after its own.
  std::array<PerBox, boxes> taken_from;
};

inline constexpr NibbleTables nibble_tables = [] {
  NibbleTables tables{};
  for (std::size_t box = 0; box < boxes; ++box) {
    for (unsigned nibble = 0; nibble < 16; ++nibble) {
      const std::uint8_t placed = placed_nibble(box, nibble);
      tables.to_places[box][nibble] = placed;
      tables.from_places[box][placed] = static_cast<std::uint8_t>(nibble << (box % 2 == 0 ? 4 : 0));
      for (const unsigned first : {0, 1}) {
        const unsigned input = first << 5 | nibble << 1;
        tables.outputs[first][box][placed] = static_cast<std::uint8_t>(
            placed_outputs(box, input) | placed_outputs(box, input | 1) << 4);
      }
    }
    tables.first_input[box].fill(places[source_of(box, 0)]);
    tables.last_input[box].fill(places[source_of(box, box_inputs - 1)]);
  }
  for (std::size_t bit = 0; bit < half_bits; ++bit) {
    const std::size_t box = bit / box_outputs;
    tables.taken_from[(box_feeding(bit) + boxes - box) % boxes][box].fill(places[bit]);
  }
  return tables;
}();

struct ShuffledKey {
  PerBox column;
  // What a neighbour's bit must be for the keyed input to be 1.
  PerBox first_input;
  PerBox last_input;
};

inline void set_shuffled_key(ShuffledKey& key, std::size_t lane, std::uint64_t round_key) {
  const auto fill = [lane](PerBox::Entries& lanes, std::uint8_t value) {
    std::fill(lanes.begin() + static_cast<std::ptrdiff_t>(lane), lanes.end(), value);
  };
  for (std::size_t box = 0; box < boxes; ++box) {
    const unsigned bits = key_for_box(round_key, box);
    const auto for_input = [&](std::size_t input) {
      return static_cast<std::uint8_t>(bit_of(~bits, box_inputs, input) *
                                       places[source_of(box, input)]);
    };
    fill(key.column[box], placed_nibble(box, bits >> 1));
    fill(key.first_input[box], for_input(0));
    fill(key.last_input[box], for_input(box_inputs - 1));
  }
}

}  // namespace counterchain::des_family
