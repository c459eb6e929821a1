#pragma once

// Lists the kernels of a source file that Highway compiles once for each instruction set:
//
//   #undef HWY_TARGET_INCLUDE
//   #define HWY_TARGET_INCLUDE "common/cipher/name/this_file.cpp"
//   #include <hwy/foreach_target.h>
//   #include <hwy/highway.h>
//
//   #if COUNTERCHAIN_TARGET_HAS_LANES
//   HWY_BEFORE_NAMESPACE();
//   namespace counterchain::name::HWY_NAMESPACE {
//   Kernel kernel() { return {.constant_time = ..., .make = ...}; }
//   }
//   HWY_AFTER_NAMESPACE();
//   #endif
//
//   #if HWY_ONCE
//   namespace counterchain::name {
//   std::vector<Kernel> lane_kernels() { return COUNTERCHAIN_LANE_KERNELS(kernel); }
//   }
//   #endif

#include "common/cipher/cipher.hpp"

// False for Highway's emulated target, whose place a cipher's own `scalar` kernel takes.
#define COUNTERCHAIN_TARGET_HAS_LANES (HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128)

// What `function` returns on each target that this CPU supports, named, the fastest first.
#define COUNTERCHAIN_LANE_KERNELS(function)                               \
  ::counterchain::supported_kernels({.avx512 = HWY_CHOOSE_AVX3(function), \
                                     .avx2 = HWY_CHOOSE_AVX2(function),   \
                                     .sse4 = HWY_CHOOSE_SSE4(function),   \
                                     .neon = HWY_CHOOSE_NEON(function)})

namespace counterchain {

// Null for a target that this build lacks.
struct KernelsByTarget {
  Kernel (*avx512)();
  Kernel (*avx2)();
  Kernel (*sse4)();
  Kernel (*neon)();
};

std::vector<Kernel> supported_kernels(const KernelsByTarget& compiled);

// A cipher's whole list.
inline std::vector<Kernel> followed_by(std::vector<Kernel> lane_kernels, Kernel scalar) {
  lane_kernels.push_back(std::move(scalar));
  return lane_kernels;
}

}  // namespace counterchain
