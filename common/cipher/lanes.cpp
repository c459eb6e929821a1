#include "common/cipher/lanes.hpp"

namespace counterchain {

// This asks the compiler's run-time library and not hwy::SupportedTargets(), because loading
// libhwy 1.0.3 calibrates a timer, which adds milliseconds to the start of every process.
// Highway's AES and CLMul operations would need checks of their own.
std::vector<Kernel> supported_kernels(const KernelsByTarget& compiled) {
  std::vector<Kernel> kernels;
  const auto add = [&](std::string_view name, bool supported, Kernel (*describe)()) {
    if (supported && describe) {
      kernels.push_back(describe());
      kernels.back().name = name;
    }
  };
#ifdef __x86_64__
  __builtin_cpu_init();
  const bool sse4 = __builtin_cpu_supports("ssse3") && __builtin_cpu_supports("sse4.1") &&
                    __builtin_cpu_supports("sse4.2");
  const bool avx2 = sse4 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                    __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma");
  const bool avx512 = avx2 && __builtin_cpu_supports("avx512f") &&
                      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512bw");
  add("avx512", avx512, compiled.avx512);
  add("avx2", avx2, compiled.avx2);
  add("sse4", sse4, compiled.sse4);
#endif
  // Every 64-bit Arm CPU has NEON.
  add("neon", sizeof(void*) == 8, compiled.neon);
  return kernels;
}

}  // namespace counterchain
