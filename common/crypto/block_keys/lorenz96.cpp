#include "common/crypto/block_keys/generator.hpp"

namespace counterchain {
namespace {

// Every fourth byte of a key, each in the low half of a lane, since SSE2 cannot multiply bytes.
// A byte's neighbours are then in the same lane of the other columns, or one lane along.
using Column = std::uint16_t __attribute__((vector_size(16)));

// Written as two shifts, which SSE2 has, and not as a rotation, which it lacks.
Column from_next_lane(Column column) {
  return __builtin_shufflevector(column, Column{}, 1, 2, 3, 4, 5, 6, 7, 8) |
         __builtin_shufflevector(Column{}, column, 1, 2, 3, 4, 5, 6, 7, 8);
}

Column from_previous_lane(Column column) {
  return __builtin_shufflevector(column, Column{}, 7, 8, 9, 10, 11, 12, 13, 14) |
         __builtin_shufflevector(Column{}, column, 7, 8, 9, 10, 11, 12, 13, 14);
}

Column step(Column second_before, Column before, Column own, Column after) {
  constexpr std::uint16_t forcing = 8;
  return (after - second_before) * before + (forcing - own);
}

Column load_column(ByteView key, std::size_t first) {
  Column column{};
  for (std::size_t lane = 0; lane < 8; ++lane) {
    column[lane] = key[4 * lane + first];
  }
  return column;
}

void store_key(Column a, Column b, Column c, Column d, std::uint8_t* key) {
  const Column ab = (a & 0xff) | b << 8;
  const Column cd = (c & 0xff) | d << 8;
  const Column front = __builtin_shufflevector(ab, cd, 0, 8, 1, 9, 2, 10, 3, 11);
  const Column back = __builtin_shufflevector(ab, cd, 4, 12, 5, 13, 6, 14, 7, 15);
  std::memcpy(key, &front, sizeof front);
  std::memcpy(key + sizeof front, &back, sizeof back);
}

void generate(ByteView /*key*/, MutableBytes state, MutableBytes keys) {
  Column a = load_column(state, 0);
  Column b = load_column(state, 1);
  Column c = load_column(state, 2);
  Column d = load_column(state, 3);
  for (std::size_t at = 0; at < keys.size(); at += block_key_size) {
    const Column d_before = from_previous_lane(d);
    const Column new_a = step(from_previous_lane(c), d_before, a, b);
    const Column new_b = step(d_before, a, b, c);
    const Column new_c = step(a, b, c, d);
    d = step(b, c, d, from_next_lane(a));
    a = new_a;
    b = new_b;
    c = new_c;
    store_key(a, b, c, d, &keys[at]);
  }
  store_key(a, b, c, d, state.data());
}

}  // namespace

// K'[i] = (K[i+1] - K[i-2]) * K[i-1] - K[i] + 8 over the previous key's bytes, which are the state.
Generator lorenz96() {
  return {.name = "lorenz96",
          .weakness = "its keys fall into a short cycle, so blocks share keys",
          .state_size = block_key_size,
          .start = [](ByteView key) { return Secret(key); },
          .generate = generate};
}

}  // namespace counterchain
