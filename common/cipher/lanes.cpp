#include "common/cipher/lanes.hpp"

#include "common/base/cpu.hpp"

namespace counterchain {

// This asks cpu_features() and not hwy::SupportedTargets(), because loading libhwy 1.0.3
// calibrates a timer, which adds milliseconds to the start of every process.
// Highway's AES and CLMul operations would need checks of their own.
std::vector<Kernel> supported_kernels(const KernelsByTarget& compiled) {
  std::vector<Kernel> kernels;
  const auto add = [&](std::string_view name, bool supported, const KernelCall& describe) {
    if (supported && describe) {
      kernels.push_back(describe());
      kernels.back().name = name;
    }
  };
#ifdef __x86_64__
  const CpuFeatures& cpu = cpu_features();
  const bool sse4 = cpu.ssse3 && cpu.sse4_1 && cpu.sse4_2;
  const bool avx2 = sse4 && cpu.avx2 && cpu.bmi1 && cpu.bmi2 && cpu.fma;
  const bool avx512 = avx2 && cpu.avx512f && cpu.avx512vl && cpu.avx512dq && cpu.avx512bw;
  add("avx512", avx512, compiled.avx512);
  add("avx2", avx2, compiled.avx2);
  add("sse4", sse4, compiled.sse4);
#endif
  // Every 64-bit Arm CPU has NEON.
  add("neon", sizeof(void*) == 8, compiled.neon);
  return kernels;
}

}  // namespace counterchain
