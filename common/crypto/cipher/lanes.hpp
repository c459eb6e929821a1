#pragma once

// Lists the kernels of a source file that Highway compiles once for each instruction set:
//
//   #undef HWY_TARGET_INCLUDE
//   #define HWY_TARGET_INCLUDE "common/crypto/cipher/name/this_file.cpp"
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

#include <array>

#include "common/base/cpu.hpp"
#include "common/crypto/cipher/cipher.hpp"

// False for Highway's emulated target, whose place a cipher's own `scalar` kernel takes.
#define COUNTERCHAIN_TARGET_HAS_LANES (HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128)

// What `function` returns for any further arguments on each target that this CPU supports, named,
// the fastest first.
#define COUNTERCHAIN_LANE_KERNELS(function, ...)                                           \
  ::counterchain::supported_kernels({HWY_CHOOSE_AVX3(function), HWY_CHOOSE_AVX2(function), \
                                     HWY_CHOOSE_SSE4(function),                            \
                                     HWY_CHOOSE_NEON(function)} __VA_OPT__(, ) __VA_ARGS__)

namespace counterchain {

// A function is null for a target that this build lacks.
//
// This asks cpu_features() and not hwy::SupportedTargets(), because loading libhwy 1.0.3
// calibrates a timer, which adds milliseconds to the start of every process.
// Highway's AES and CLMul operations would need checks of their own.
template <typename... Arguments>
std::vector<Kernel> supported_kernels(
    std::type_identity_t<std::array<Kernel (*)(Arguments...), 4>> by_target,
    Arguments... arguments) {
  const CpuFeatures& cpu = cpu_features();
  const bool sse4 = cpu.ssse3 && cpu.sse4_1 && cpu.sse4_2;
  const bool avx2 = sse4 && cpu.avx2 && cpu.bmi1 && cpu.bmi2 && cpu.fma;
  const bool avx512 = avx2 && cpu.has_avx512();
  // Every 64-bit Arm CPU has NEON.
  const std::array supported{avx512, avx2, sse4, sizeof(void*) == 8};
  constexpr std::array names{"avx512", "avx2", "sse4", "neon"};
  std::vector<Kernel> kernels;
  for (std::size_t target = 0; target < by_target.size(); ++target) {
    if (supported[target] && by_target[target] != nullptr) {
      kernels.emplace_back(by_target[target](arguments...)).name = names[target];
    }
  }
  return kernels;
}

// Puts first a form of the AVX-512 kernel that also needs VBMI's byte permutes, if this CPU has
// them.
inline std::vector<Kernel> after_vbmi(Kernel (*function)(unsigned rounds), unsigned rounds,
                                      std::vector<Kernel> lane_kernels) {
  if (cpu_features().avx512vbmi) {
    for (Kernel& kernel : supported_kernels({function}, rounds)) {
      kernel.name = "vbmi";
      lane_kernels.insert(lane_kernels.begin(), std::move(kernel));
    }
  }
  return lane_kernels;
}

// A cipher's whole list.
inline std::vector<Kernel> followed_by(std::vector<Kernel> lane_kernels, Kernel scalar) {
  lane_kernels.push_back(std::move(scalar));
  return lane_kernels;
}

}  // namespace counterchain
