#include "common/base/cpu.hpp"

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace counterchain {
namespace {

#ifdef __x86_64__
struct Leaf {
  unsigned eax = 0;
  unsigned ebx = 0;
  unsigned ecx = 0;
  unsigned edx = 0;
};

// Not __get_cpuid, which reads leaf 0 again: in a virtual machine each read is a slow trap.
Leaf read_leaf(unsigned number) {
  Leaf leaf;
  __cpuid_count(number, 0, leaf.eax, leaf.ebx, leaf.ecx, leaf.edx);
  return leaf;
}

// XCR0, which has a bit for each set of registers that the kernel saves.
unsigned saved_registers() {
  unsigned low = 0;
  asm volatile("xgetbv" : "=a"(low) : "c"(0) : "edx");
  return low;
}

bool has(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

CpuFeatures detect() {
  constexpr unsigned ymm_registers = 0x06;
  constexpr unsigned zmm_registers = 0xe6;
  const Leaf basic = read_leaf(1);
  const Leaf extended = read_leaf(0).eax >= 7 ? read_leaf(7) : Leaf{};
  const unsigned saved = has(basic.ecx, bit_OSXSAVE | bit_AVX) ? saved_registers() : 0;
  const bool ymm = has(saved, ymm_registers);
  const bool zmm = has(saved, zmm_registers) && has(extended.ebx, bit_AVX512F);
  return {.ssse3 = has(basic.ecx, bit_SSSE3),
          .sse4_1 = has(basic.ecx, bit_SSE4_1),
          .sse4_2 = has(basic.ecx, bit_SSE4_2),
          .aes = has(basic.ecx, bit_AES),
          .pclmul = has(basic.ecx, bit_PCLMUL),
          .sha = has(extended.ebx, bit_SHA),
          .bmi1 = has(extended.ebx, bit_BMI),
          .bmi2 = has(extended.ebx, bit_BMI2),
          .fma = ymm && has(basic.ecx, bit_FMA),
          .avx2 = ymm && has(extended.ebx, bit_AVX2),
          .vaes = ymm && has(extended.ecx, bit_VAES),
          .vpclmul = ymm && has(extended.ecx, bit_VPCLMULQDQ),
          .avx512f = zmm,
          .avx512dq = zmm && has(extended.ebx, bit_AVX512DQ),
          .avx512bw = zmm && has(extended.ebx, bit_AVX512BW),
          .avx512vl = zmm && has(extended.ebx, bit_AVX512VL)};
}
#else
CpuFeatures detect() { return {}; }
#endif

}  // namespace

const CpuFeatures& cpu_features() {
  static const CpuFeatures features = detect();
  return features;
}

}  // namespace counterchain
