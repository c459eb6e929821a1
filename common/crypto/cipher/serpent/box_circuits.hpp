// Generated. To make it again, from the repository's root (about a minute of CPU time):
//   g++ -std=c++20 -O2 -I. scripts/circuits/serpent.cpp -o build/serpent_circuits
//   build/serpent_circuits > common/crypto/cipher/serpent/box_circuits.hpp
#pragma once

#include "common/crypto/cipher/circuit.hpp"

// clang-format off
namespace counterchain::circuits {

// The first input and the first output are the least significant.
inline constexpr Circuit serpent_boxes[]{
    {{17, 18, 13, 15},
     {{either, 0, 3}, {differ, 0, 3}, {differ, 2, 3}, {both, 6, 1}, {differ, 0, 8},
      {differ, 7, 8}, {but, 9, 10}, {differ, 1, 5}, {differ, 11, 12}, {but, 4, 9},
      {differ, 2, 12}, {both, 15, 10}, {differ, 14, 16}, {differ, 10, 17}}},
    {{18, 14, 8, 19},
     {{but, 4, 3}, {but, 1, 0}, {differ, 6, 2}, {differ, 7, 5}, {differ, 1, 0},
      {both, 3, 9}, {differ, 9, 8}, {differ, 10, 0}, {both, 12, 7}, {differ, 13, 11},
      {differ, 12, 7}, {either, 15, 11}, {differ, 9, 3}, {differ, 16, 17}, {differ, 14, 15}}},
    {{13, 12, 18, 16},
     {{differ, 1, 2}, {both, 0, 2}, {differ, 6, 3}, {but, 7, 1}, {differ, 5, 0},
      {but, 9, 8}, {but, 2, 7}, {either, 10, 11}, {differ, 7, 5}, {differ, 0, 13},
      {but, 4, 8}, {differ, 15, 14}, {either, 10, 14}, {but, 17, 11}}},
    {{18, 15, 13, 20},
     {{differ, 3, 1}, {either, 3, 0}, {but, 6, 2}, {both, 0, 1}, {differ, 7, 5},
      {differ, 0, 2}, {either, 10, 8}, {both, 5, 6}, {differ, 12, 11}, {both, 13, 8},
      {differ, 14, 9}, {but, 9, 13}, {differ, 8, 6}, {differ, 16, 17}, {differ, 9, 17},
      {differ, 19, 11}}},
    {{15, 19, 12, 17},
     {{differ, 1, 3}, {either, 3, 2}, {but, 0, 3}, {differ, 7, 2}, {differ, 5, 0},
      {but, 6, 9}, {but, 8, 5}, {either, 11, 10}, {but, 4, 1}, {but, 13, 9},
      {differ, 14, 8}, {but, 13, 15}, {differ, 9, 16}, {differ, 3, 8}, {differ, 18, 10}}},
    {{10, 17, 15, 20},
     {{but, 4, 3}, {but, 0, 3}, {differ, 6, 2}, {differ, 5, 0}, {but, 8, 1},
      {differ, 7, 9}, {differ, 1, 8}, {but, 0, 2}, {but, 11, 12}, {but, 7, 1},
      {either, 13, 14}, {but, 5, 10}, {differ, 16, 11}, {but, 0, 11}, {differ, 13, 7},
      {differ, 18, 19}}},
    {{17, 8, 20, 15},
     {{but, 4, 1}, {differ, 2, 5}, {both, 3, 0}, {differ, 7, 6}, {differ, 0, 3},
      {but, 5, 9}, {either, 10, 8}, {differ, 9, 6}, {differ, 0, 11}, {either, 13, 1},
      {differ, 12, 14}, {either, 2, 3}, {differ, 13, 16}, {but, 11, 9}, {differ, 18, 1},
      {differ, 19, 16}}},
    {{18, 21, 11, 14},
     {{but, 0, 3}, {differ, 5, 1}, {differ, 3, 0}, {differ, 2, 3}, {both, 7, 1},
      {but, 8, 9}, {differ, 10, 6}, {but, 0, 1}, {but, 2, 12}, {differ, 6, 13},
      {but, 4, 7}, {either, 15, 12}, {either, 13, 10}, {differ, 16, 17}, {differ, 2, 9},
      {either, 19, 6}, {differ, 7, 20}}},
};

// Likewise.
inline constexpr Circuit serpent_inverse_boxes[]{
    {{14, 19, 8, 17},
     {{but, 4, 0}, {but, 5, 1}, {differ, 6, 2}, {differ, 7, 3}, {differ, 0, 1},
      {either, 9, 3}, {both, 10, 8}, {either, 0, 7}, {differ, 12, 1}, {differ, 11, 13},
      {differ, 7, 10}, {differ, 15, 5}, {differ, 16, 14}, {either, 14, 16}, {differ, 18, 7}}},
    {{15, 16, 19, 8},
     {{differ, 3, 1}, {but, 3, 1}, {differ, 6, 2}, {differ, 7, 0}, {differ, 5, 2},
      {but, 4, 9}, {either, 0, 5}, {differ, 11, 3}, {differ, 10, 12}, {but, 8, 13},
      {differ, 10, 14}, {differ, 14, 12}, {differ, 8, 5}, {either, 13, 10}, {differ, 17, 18}}},
    {{9, 14, 19, 16},
     {{differ, 3, 0}, {differ, 1, 2}, {differ, 6, 3}, {either, 7, 1}, {differ, 5, 8},
      {but, 4, 5}, {both, 7, 2}, {either, 11, 10}, {differ, 7, 12}, {but, 8, 13},
      {but, 9, 6}, {differ, 15, 12}, {but, 12, 9}, {differ, 11, 6}, {differ, 17, 18}}},
    {{17, 11, 14, 20},
     {{either, 3, 0}, {differ, 5, 2}, {differ, 3, 0}, {differ, 0, 1}, {but, 2, 7},
      {but, 8, 9}, {differ, 10, 6}, {differ, 1, 9}, {but, 6, 12}, {differ, 13, 7},
      {either, 3, 2}, {both, 15, 1}, {differ, 16, 6}, {but, 15, 7}, {either, 16, 10},
      {differ, 18, 19}}},
    {{16, 12, 20, 14},
     {{but, 0, 1}, {differ, 5, 2}, {but, 4, 3}, {but, 7, 6}, {differ, 8, 1},
      {but, 0, 2}, {either, 10, 3}, {differ, 6, 11}, {differ, 0, 7}, {differ, 13, 9},
      {both, 0, 12}, {differ, 9, 15}, {but, 2, 5}, {but, 1, 3}, {but, 13, 18},
      {differ, 17, 19}}},
    {{16, 19, 15, 20},
     {{both, 3, 0}, {differ, 2, 5}, {but, 0, 2}, {but, 1, 7}, {but, 1, 6},
      {differ, 9, 3}, {differ, 1, 0}, {but, 6, 5}, {but, 8, 3}, {but, 11, 13},
      {differ, 12, 14}, {differ, 10, 11}, {differ, 6, 8}, {but, 0, 17}, {differ, 18, 10},
      {but, 4, 17}}},
    {{21, 8, 15, 18},
     {{but, 4, 3}, {differ, 1, 5}, {but, 2, 0}, {differ, 6, 7}, {either, 1, 3},
      {differ, 0, 2}, {both, 9, 10}, {differ, 1, 0}, {but, 6, 12}, {differ, 3, 11},
      {differ, 13, 14}, {both, 2, 12}, {either, 16, 11}, {differ, 8, 17}, {but, 5, 10},
      {differ, 19, 2}, {differ, 20, 17}}},
    {{19, 15, 10, 21},
     {{differ, 2, 0}, {both, 3, 0}, {either, 6, 1}, {either, 3, 2}, {but, 8, 5},
      {differ, 7, 9}, {both, 8, 1}, {but, 4, 11}, {differ, 5, 3}, {either, 13, 6},
      {differ, 12, 14}, {differ, 6, 8}, {differ, 13, 7}, {differ, 16, 12}, {differ, 17, 18},
      {but, 10, 15}, {differ, 20, 16}}},
};

}  // namespace counterchain::circuits
