#pragma once

// Tunes GCC for the rest of a file of straight-line rounds, so include it first. These are not
// command-line options because clang-tidy would refuse them.
//   schedule-insns, sched-pressure   interleave independent blocks, within the registers there are
//   no-tree-reassoc                  keep XORs in the order written, which has the least latency
//   no-tree-slp-vectorize            keep a lone block's words in integer registers
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("schedule-insns", "sched-pressure", "no-tree-reassoc", "no-tree-slp-vectorize")
#endif
