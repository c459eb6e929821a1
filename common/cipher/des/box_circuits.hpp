// Generated. To make it again, from the repository's root (about a minute of CPU time):
//   g++ -std=c++20 -O2 -I. scripts/circuits/des.cpp -o build/des_circuits
//   build/des_circuits | clang-format-22 > common/cipher/des/box_circuits.hpp
#pragma once

#include "common/cipher/des/circuit.hpp"

namespace counterchain::des_family {

inline constexpr std::array<Gate, 60> gates_1{
    {{Op::but, 6, 5},      {Op::but, 1, 0},      {Op::either, 8, 2},   {Op::differ, 9, 4},
     {Op::but, 1, 7},      {Op::but, 10, 11},    {Op::both, 0, 12},    {Op::but, 4, 13},
     {Op::differ, 1, 14},  {Op::differ, 7, 15},  {Op::either, 8, 0},   {Op::differ, 16, 17},
     {Op::differ, 18, 9},  {Op::but, 19, 2},     {Op::differ, 20, 1},  {Op::either, 18, 21},
     {Op::either, 22, 0},  {Op::both, 23, 3},    {Op::but, 5, 21},     {Op::either, 14, 21},
     {Op::both, 26, 18},   {Op::differ, 27, 13}, {Op::but, 17, 28},    {Op::either, 29, 3},
     {Op::differ, 30, 19}, {Op::but, 26, 31},    {Op::either, 25, 32}, {Op::but, 19, 30},
     {Op::differ, 34, 27}, {Op::differ, 12, 35}, {Op::differ, 33, 36}, {Op::but, 22, 37},
     {Op::but, 24, 38},    {Op::differ, 39, 19}, {Op::either, 28, 11}, {Op::differ, 41, 17},
     {Op::differ, 5, 42},  {Op::but, 3, 4},      {Op::but, 43, 44},    {Op::differ, 36, 45},
     {Op::but, 0, 46},     {Op::both, 33, 3},    {Op::differ, 2, 48},  {Op::either, 20, 8},
     {Op::differ, 49, 50}, {Op::differ, 47, 51}, {Op::but, 12, 30},    {Op::differ, 52, 53},
     {Op::but, 2, 50},     {Op::but, 23, 55},    {Op::differ, 22, 2},  {Op::but, 57, 7},
     {Op::differ, 56, 58}, {Op::differ, 54, 59}, {Op::but, 1, 36},     {Op::differ, 61, 39},
     {Op::both, 42, 51},   {Op::either, 62, 63}, {Op::differ, 60, 64}, {Op::differ, 31, 59}}};

inline constexpr std::array<Gate, 51> gates_2{
    {{Op::but, 6, 0},      {Op::but, 1, 5},      {Op::but, 3, 8},      {Op::differ, 1, 5},
     {Op::but, 10, 2},     {Op::differ, 9, 11},  {Op::differ, 7, 12},  {Op::but, 4, 3},
     {Op::differ, 2, 14},  {Op::differ, 13, 15}, {Op::either, 1, 16},  {Op::but, 5, 2},
     {Op::differ, 10, 18}, {Op::differ, 17, 19}, {Op::differ, 20, 13}, {Op::either, 21, 8},
     {Op::either, 22, 7},  {Op::but, 10, 23},    {Op::but, 21, 5},     {Op::either, 24, 25},
     {Op::differ, 20, 26}, {Op::but, 27, 7},     {Op::but, 8, 7},      {Op::but, 29, 15},
     {Op::but, 1, 30},     {Op::differ, 31, 3},  {Op::differ, 20, 32}, {Op::differ, 11, 33},
     {Op::differ, 4, 27},  {Op::differ, 8, 35},  {Op::differ, 13, 36}, {Op::but, 34, 37},
     {Op::either, 31, 38}, {Op::differ, 28, 39}, {Op::both, 4, 40},    {Op::differ, 41, 33},
     {Op::but, 4, 18},     {Op::either, 14, 43}, {Op::but, 44, 30},    {Op::differ, 45, 13},
     {Op::but, 40, 3},     {Op::either, 47, 26}, {Op::but, 48, 45},    {Op::but, 43, 34},
     {Op::either, 50, 30}, {Op::differ, 49, 51}, {Op::differ, 52, 37}, {Op::differ, 53, 28},
     {Op::differ, 33, 23}, {Op::either, 44, 55}, {Op::differ, 56, 36}}};

inline constexpr std::array<Gate, 53> gates_3{
    {{Op::differ, 2, 5},   {Op::differ, 7, 1},   {Op::differ, 4, 8},   {Op::but, 8, 7},
     {Op::differ, 10, 0},  {Op::differ, 8, 11},  {Op::differ, 2, 3},   {Op::but, 13, 4},
     {Op::both, 5, 11},    {Op::either, 15, 3},  {Op::differ, 16, 14}, {Op::but, 11, 4},
     {Op::differ, 17, 18}, {Op::but, 0, 19},     {Op::differ, 20, 12}, {Op::differ, 14, 21},
     {Op::differ, 2, 22},  {Op::either, 0, 23},  {Op::differ, 10, 22}, {Op::but, 25, 5},
     {Op::but, 26, 12},    {Op::differ, 24, 27}, {Op::but, 6, 28},     {Op::either, 29, 3},
     {Op::differ, 12, 30}, {Op::either, 1, 5},   {Op::but, 17, 21},    {Op::either, 32, 33},
     {Op::differ, 31, 34}, {Op::differ, 9, 35},  {Op::but, 2, 25},     {Op::differ, 19, 8},
     {Op::but, 38, 2},     {Op::differ, 20, 39}, {Op::differ, 14, 38}, {Op::differ, 41, 29},
     {Op::either, 42, 2},  {Op::but, 34, 9},     {Op::but, 44, 7},     {Op::differ, 43, 45},
     {Op::both, 3, 46},    {Op::differ, 40, 47}, {Op::differ, 37, 48}, {Op::but, 42, 9},
     {Op::either, 5, 29},  {Op::differ, 50, 51}, {Op::but, 52, 0},     {Op::but, 1, 33},
     {Op::either, 39, 54}, {Op::but, 55, 3},     {Op::differ, 53, 56}, {Op::differ, 57, 45},
     {Op::differ, 35, 58}}};

inline constexpr std::array<Gate, 37> gates_4{
    {{Op::but, 1, 2},      {Op::differ, 4, 7},   {Op::but, 8, 0},      {Op::differ, 9, 2},
     {Op::but, 0, 10},     {Op::differ, 11, 3},  {Op::differ, 12, 10}, {Op::but, 1, 13},
     {Op::but, 6, 14},     {Op::but, 15, 9},     {Op::differ, 16, 12}, {Op::but, 4, 12},
     {Op::but, 2, 14},     {Op::differ, 18, 19}, {Op::differ, 1, 20},  {Op::differ, 17, 21},
     {Op::both, 20, 4},    {Op::but, 21, 23},    {Op::differ, 24, 0},  {Op::differ, 8, 25},
     {Op::differ, 13, 26}, {Op::but, 0, 24},     {Op::either, 28, 13}, {Op::differ, 19, 29},
     {Op::differ, 5, 30},  {Op::differ, 1, 3},   {Op::but, 32, 27},    {Op::differ, 31, 33},
     {Op::but, 5, 34},     {Op::differ, 35, 22}, {Op::differ, 3, 31},  {Op::differ, 36, 37},
     {Op::but, 38, 5},     {Op::differ, 27, 39}, {Op::differ, 22, 40}, {Op::differ, 37, 40},
     {Op::differ, 34, 36}}};

inline constexpr std::array<Gate, 53> gates_5{
    {{Op::either, 2, 4},   {Op::differ, 7, 0},   {Op::differ, 3, 0},   {Op::but, 2, 9},
     {Op::either, 10, 3},  {Op::differ, 8, 11},  {Op::either, 12, 4},  {Op::either, 13, 5},
     {Op::differ, 10, 5},  {Op::either, 2, 8},   {Op::both, 15, 16},   {Op::but, 14, 4},
     {Op::either, 17, 0},  {Op::both, 19, 18},   {Op::but, 2, 12},     {Op::differ, 9, 21},
     {Op::differ, 20, 22}, {Op::differ, 23, 8},  {Op::either, 18, 24}, {Op::but, 0, 24},
     {Op::but, 26, 4},     {Op::either, 27, 1},  {Op::but, 25, 28},    {Op::differ, 17, 29},
     {Op::differ, 14, 30}, {Op::either, 0, 31},  {Op::but, 30, 18},    {Op::but, 6, 33},
     {Op::but, 34, 28},    {Op::but, 32, 35},    {Op::both, 4, 23},    {Op::either, 3, 37},
     {Op::both, 34, 38},   {Op::differ, 18, 39}, {Op::differ, 40, 16}, {Op::but, 13, 41},
     {Op::differ, 42, 28}, {Op::differ, 37, 36}, {Op::but, 15, 44},    {Op::but, 43, 45},
     {Op::differ, 46, 21}, {Op::differ, 47, 30}, {Op::differ, 36, 48}, {Op::either, 3, 8},
     {Op::but, 50, 5},     {Op::differ, 48, 43}, {Op::either, 3, 52},  {Op::both, 1, 53},
     {Op::differ, 51, 54}, {Op::differ, 24, 55}, {Op::differ, 49, 56}, {Op::differ, 14, 56},
     {Op::differ, 34, 47}}};

inline constexpr std::array<Gate, 48> gates_6{
    {{Op::either, 0, 4},   {Op::differ, 7, 1},   {Op::either, 0, 8},   {Op::but, 2, 9},
     {Op::differ, 10, 4},  {Op::but, 5, 11},     {Op::both, 5, 7},     {Op::differ, 13, 9},
     {Op::but, 14, 2},     {Op::differ, 5, 3},   {Op::differ, 16, 8},  {Op::differ, 17, 15},
     {Op::but, 6, 16},     {Op::both, 19, 4},    {Op::differ, 17, 20}, {Op::either, 21, 2},
     {Op::differ, 4, 0},   {Op::differ, 2, 19},  {Op::differ, 23, 24}, {Op::differ, 22, 25},
     {Op::but, 21, 16},    {Op::but, 3, 27},     {Op::both, 26, 28},   {Op::differ, 29, 23},
     {Op::but, 3, 30},     {Op::differ, 18, 31}, {Op::either, 15, 32}, {Op::both, 0, 33},
     {Op::but, 23, 2},     {Op::differ, 3, 35},  {Op::either, 34, 36}, {Op::both, 12, 37},
     {Op::differ, 38, 26}, {Op::either, 36, 0},  {Op::differ, 30, 36}, {Op::differ, 38, 41},
     {Op::either, 14, 24}, {Op::differ, 34, 43}, {Op::but, 42, 44},    {Op::but, 40, 45},
     {Op::either, 46, 35}, {Op::either, 28, 8},  {Op::differ, 47, 48}, {Op::differ, 49, 25},
     {Op::but, 4, 44},     {Op::differ, 51, 18}, {Op::differ, 34, 11}, {Op::differ, 53, 41}}};

inline constexpr std::array<Gate, 52> gates_7{
    {{Op::but, 3, 4},      {Op::but, 6, 1},      {Op::differ, 7, 8},   {Op::differ, 5, 3},
     {Op::either, 9, 10},  {Op::both, 7, 11},    {Op::either, 12, 10}, {Op::differ, 13, 2},
     {Op::differ, 1, 14},  {Op::but, 11, 5},     {Op::differ, 15, 16}, {Op::but, 4, 17},
     {Op::differ, 12, 1},  {Op::either, 18, 19}, {Op::differ, 2, 20},  {Op::differ, 15, 4},
     {Op::differ, 1, 22},  {Op::but, 5, 23},     {Op::differ, 21, 24}, {Op::either, 1, 25},
     {Op::differ, 0, 26},  {Op::but, 24, 9},     {Op::but, 27, 28},    {Op::but, 25, 12},
     {Op::differ, 29, 30}, {Op::either, 15, 0},  {Op::differ, 17, 32}, {Op::differ, 33, 7},
     {Op::but, 32, 34},    {Op::differ, 35, 27}, {Op::but, 36, 29},    {Op::differ, 37, 1},
     {Op::but, 2, 38},     {Op::differ, 39, 23}, {Op::differ, 33, 40}, {Op::differ, 31, 41},
     {Op::but, 5, 42},     {Op::but, 22, 39},    {Op::either, 44, 12}, {Op::differ, 43, 45},
     {Op::but, 46, 0},     {Op::differ, 25, 47}, {Op::either, 43, 38}, {Op::differ, 41, 8},
     {Op::differ, 25, 50}, {Op::differ, 49, 51}, {Op::but, 52, 0},     {Op::differ, 9, 26},
     {Op::but, 16, 54},    {Op::differ, 15, 55}, {Op::differ, 53, 56}, {Op::differ, 31, 22}}};

inline constexpr std::array<Gate, 53> gates_8{
    {{Op::but, 0, 5},      {Op::but, 3, 7},      {Op::either, 4, 8},   {Op::differ, 9, 0},
     {Op::but, 5, 10},     {Op::but, 4, 11},     {Op::differ, 12, 2},  {Op::but, 2, 12},
     {Op::differ, 10, 14}, {Op::differ, 7, 13},  {Op::either, 15, 16}, {Op::but, 12, 17},
     {Op::but, 6, 18},     {Op::but, 15, 4},     {Op::either, 3, 20},  {Op::either, 1, 18},
     {Op::but, 21, 22},    {Op::either, 8, 23},  {Op::but, 15, 2},     {Op::either, 1, 25},
     {Op::differ, 26, 5},  {Op::but, 10, 9},     {Op::differ, 20, 28}, {Op::differ, 27, 29},
     {Op::differ, 30, 19}, {Op::differ, 24, 31}, {Op::but, 1, 13},     {Op::differ, 32, 33},
     {Op::but, 19, 34},    {Op::either, 4, 35},  {Op::differ, 13, 36}, {Op::either, 37, 23},
     {Op::either, 35, 26}, {Op::differ, 39, 16}, {Op::but, 40, 12},    {Op::differ, 41, 34},
     {Op::differ, 38, 42}, {Op::either, 43, 5},  {Op::but, 22, 3},     {Op::differ, 44, 45},
     {Op::differ, 46, 37}, {Op::both, 35, 32},   {Op::either, 48, 3},  {Op::differ, 15, 22},
     {Op::differ, 49, 50}, {Op::but, 16, 1},     {Op::differ, 52, 21}, {Op::differ, 51, 43},
     {Op::but, 54, 29},    {Op::but, 27, 55},    {Op::differ, 53, 56}, {Op::differ, 57, 26},
     {Op::differ, 47, 58}}};

inline constexpr std::array<Circuit, boxes> box_circuits{{
    {gates_1, {40, 65, 52, 66}},
    {gates_2, {42, 46, 54, 57}},
    {gates_3, {36, 49, 59, 25}},
    {gates_4, {41, 42, 43, 36}},
    {gates_5, {57, 58, 59, 31}},
    {gates_6, {39, 50, 52, 54}},
    {gates_7, {48, 41, 57, 58}},
    {gates_8, {47, 32, 51, 59}},
}};

}  // namespace counterchain::des_family
