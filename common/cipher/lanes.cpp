#include "common/cipher/lanes.hpp"

#include <hwy/targets.h>

namespace counterchain {

std::vector<Kernel> supported_kernels(const KernelsByTarget& compiled) {
  static const std::int64_t supported = hwy::SupportedTargets();
  std::vector<Kernel> kernels;
  const auto add = [&](std::string_view name, std::int64_t target, Kernel (*describe)()) {
    if (describe && (supported & target) != 0) {
      kernels.push_back(describe());
      kernels.back().name = name;
    }
  };
  add("avx512", HWY_AVX3, compiled.avx512);
  add("avx2", HWY_AVX2, compiled.avx2);
  add("sse4", HWY_SSE4, compiled.sse4);
  add("neon", HWY_NEON, compiled.neon);
  return kernels;
}

}  // namespace counterchain
