#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

// The tables of FIPS 46-3. As there, a word's first bit is its most significant, and the tables
// count from 1. The functions count from 0.
namespace counterchain::des_family {

inline constexpr std::size_t block_bytes = 8;
inline constexpr std::size_t rounds_per_pass = 16;
inline constexpr std::size_t boxes = 8;
inline constexpr std::size_t box_inputs = 6;
inline constexpr std::size_t box_outputs = 4;
inline constexpr std::size_t half_bits = 32;

inline constexpr std::uint8_t box_rows[boxes][4][16] = {
    {{14, 4, 13, 1, 2, 15, 11, 8, 3, 10, 6, 12, 5, 9, 0, 7},
     {0, 15, 7, 4, 14, 2, 13, 1, 10, 6, 12, 11, 9, 5, 3, 8},
     {4, 1, 14, 8, 13, 6, 2, 11, 15, 12, 9, 7, 3, 10, 5, 0},
     {15, 12, 8, 2, 4, 9, 1, 7, 5, 11, 3, 14, 10, 0, 6, 13}},
    {{15, 1, 8, 14, 6, 11, 3, 4, 9, 7, 2, 13, 12, 0, 5, 10},
     {3, 13, 4, 7, 15, 2, 8, 14, 12, 0, 1, 10, 6, 9, 11, 5},
     {0, 14, 7, 11, 10, 4, 13, 1, 5, 8, 12, 6, 9, 3, 2, 15},
     {13, 8, 10, 1, 3, 15, 4, 2, 11, 6, 7, 12, 0, 5, 14, 9}},
    {{10, 0, 9, 14, 6, 3, 15, 5, 1, 13, 12, 7, 11, 4, 2, 8},
     {13, 7, 0, 9, 3, 4, 6, 10, 2, 8, 5, 14, 12, 11, 15, 1},
     {13, 6, 4, 9, 8, 15, 3, 0, 11, 1, 2, 12, 5, 10, 14, 7},
     {1, 10, 13, 0, 6, 9, 8, 7, 4, 15, 14, 3, 11, 5, 2, 12}},
    {{7, 13, 14, 3, 0, 6, 9, 10, 1, 2, 8, 5, 11, 12, 4, 15},
     {13, 8, 11, 5, 6, 15, 0, 3, 4, 7, 2, 12, 1, 10, 14, 9},
     {10, 6, 9, 0, 12, 11, 7, 13, 15, 1, 3, 14, 5, 2, 8, 4},
     {3, 15, 0, 6, 10, 1, 13, 8, 9, 4, 5, 11, 12, 7, 2, 14}},
    {{2, 12, 4, 1, 7, 10, 11, 6, 8, 5, 3, 15, 13, 0, 14, 9},
     {14, 11, 2, 12, 4, 7, 13, 1, 5, 0, 15, 10, 3, 9, 8, 6},
     {4, 2, 1, 11, 10, 13, 7, 8, 15, 9, 12, 5, 6, 3, 0, 14},
     {11, 8, 12, 7, 1, 14, 2, 13, 6, 15, 0, 9, 10, 4, 5, 3}},
    {{12, 1, 10, 15, 9, 2, 6, 8, 0, 13, 3, 4, 14, 7, 5, 11},
     {10, 15, 4, 2, 7, 12, 9, 5, 6, 1, 13, 14, 0, 11, 3, 8},
     {9, 14, 15, 5, 2, 8, 12, 3, 7, 0, 4, 10, 1, 13, 11, 6},
     {4, 3, 2, 12, 9, 5, 15, 10, 11, 14, 1, 7, 6, 0, 8, 13}},
    {{4, 11, 2, 14, 15, 0, 8, 13, 3, 12, 9, 7, 5, 10, 6, 1},
     {13, 0, 11, 7, 4, 9, 1, 10, 14, 3, 5, 12, 2, 15, 8, 6},
     {1, 4, 11, 13, 12, 3, 7, 14, 10, 15, 6, 8, 0, 5, 9, 2},
     {6, 11, 13, 8, 1, 4, 10, 7, 9, 5, 0, 15, 14, 2, 3, 12}},
    {{13, 2, 8, 4, 6, 15, 11, 1, 10, 9, 3, 14, 5, 0, 12, 7},
     {1, 15, 13, 8, 10, 3, 7, 4, 12, 5, 6, 11, 0, 14, 9, 2},
     {7, 11, 4, 1, 9, 12, 14, 2, 0, 6, 10, 13, 15, 3, 5, 8},
     {2, 1, 14, 7, 4, 10, 8, 13, 15, 12, 9, 0, 3, 5, 6, 11}}};

inline constexpr std::array<std::uint8_t, half_bits> permutation_p{
    16, 7, 20, 21, 29, 12, 28, 17, 1,  15, 23, 26, 5,  18, 31, 10,
    2,  8, 24, 14, 32, 27, 3,  9,  19, 13, 30, 6,  22, 11, 4,  25};

inline constexpr std::array<std::uint8_t, 56> permuted_choice_1{
    57, 49, 41, 33, 25, 17, 9,  1,  58, 50, 42, 34, 26, 18, 10, 2,  59, 51, 43,
    35, 27, 19, 11, 3,  60, 52, 44, 36, 63, 55, 47, 39, 31, 23, 15, 7,  62, 54,
    46, 38, 30, 22, 14, 6,  61, 53, 45, 37, 29, 21, 13, 5,  28, 20, 12, 4};

inline constexpr std::array<std::uint8_t, 48> permuted_choice_2{
    14, 17, 11, 24, 1,  5,  3,  28, 15, 6,  21, 10, 23, 19, 12, 4,  26, 8,  16, 7,  27, 20, 13, 2,
    41, 52, 31, 37, 47, 55, 30, 40, 51, 45, 33, 48, 44, 49, 39, 56, 34, 53, 46, 42, 50, 36, 29, 32};

inline constexpr std::array<std::uint8_t, rounds_per_pass> key_rotations{1, 1, 2, 2, 2, 2, 2, 2,
                                                                         1, 2, 2, 2, 2, 2, 2, 1};

constexpr unsigned bit_of(std::uint64_t word, std::size_t width, std::size_t bit) {
  return (word >> (width - 1 - bit)) & 1;
}

// The bits of a `width`-bit word that a table lists.
template <std::size_t Size>
constexpr std::uint64_t choose_bits(std::uint64_t word, std::size_t width,
                                    const std::array<std::uint8_t, Size>& table) {
  std::uint64_t chosen = 0;
#pragma GCC unroll 56
  for (const std::uint8_t bit : table) {
    chosen = chosen << 1 | bit_of(word, width, bit - 1);
  }
  return chosen;
}

// The outer two bits of the input choose the row, and the inner four the column.
constexpr unsigned substitute(std::size_t box, std::size_t input) {
  return box_rows[box][(input >> 4 & 2) | (input & 1)][input >> 1 & 15];
}

// Which bit of a half the expansion E hands to an input of a box.
constexpr std::size_t source_of(std::size_t box, std::size_t input) {
  return (box_outputs * box + input + half_bits - 1) % half_bits;
}

// Which bit of a half the permutation P hands an output of a box to.
constexpr std::size_t destination_of(std::size_t box, std::size_t output) {
  std::size_t bit = 0;
  while (permutation_p[bit] != box_outputs * box + output + 1) {
    ++bit;
  }
  return bit;
}

// The initial permutation transposes the block's bits: byte `byte` of half `half` (0 is the left)
// is this bit, from the least significant, of each of the block's bytes, the last byte first.
constexpr std::size_t column_of(std::size_t half, std::size_t byte) { return 6 - 2 * byte + half; }

}  // namespace counterchain::des_family
