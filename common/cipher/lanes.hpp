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

// What `function` returns for any further arguments on each target that this CPU supports, named,
// the fastest first.
#define COUNTERCHAIN_LANE_KERNELS(function, ...)                                \
  ::counterchain::supported_kernels(                                            \
      {.avx512 = call_of(HWY_CHOOSE_AVX3(function) __VA_OPT__(, ) __VA_ARGS__), \
       .avx2 = call_of(HWY_CHOOSE_AVX2(function) __VA_OPT__(, ) __VA_ARGS__),   \
       .sse4 = call_of(HWY_CHOOSE_SSE4(function) __VA_OPT__(, ) __VA_ARGS__),   \
       .neon = call_of(HWY_CHOOSE_NEON(function) __VA_OPT__(, ) __VA_ARGS__)})

namespace counterchain {

using KernelCall = std::function<Kernel()>;

template <typename Function>
KernelCall call_of(Function function, auto... arguments) {
  if constexpr (std::is_null_pointer_v<Function>) {
    return nullptr;
  } else {
    return [=] { return function(arguments...); };
  }
}

// Null for a target that this build lacks.
struct KernelsByTarget {
  KernelCall avx512;
  KernelCall avx2;
  KernelCall sse4;
  KernelCall neon;
};

std::vector<Kernel> supported_kernels(const KernelsByTarget& compiled);

// A cipher's whole list.
inline std::vector<Kernel> followed_by(std::vector<Kernel> lane_kernels, Kernel scalar) {
  lane_kernels.push_back(std::move(scalar));
  return lane_kernels;
}

}  // namespace counterchain
