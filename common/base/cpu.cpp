#include "common/base/cpu.hpp"

#ifdef __x86_64__
// glibc 2.36 writes C's name for it, which Clang's C++ lacks.
#define _Bool bool  // NOLINT(bugprone-reserved-identifier)
#include <sys/platform/x86.h>
#endif

namespace counterchain {

const CpuFeatures& cpu_features() {
#ifdef __x86_64__
  static const CpuFeatures features{.ssse3 = CPU_FEATURE_ACTIVE(SSSE3),
                                    .sse4_1 = CPU_FEATURE_ACTIVE(SSE4_1),
                                    .sse4_2 = CPU_FEATURE_ACTIVE(SSE4_2),
                                    .aes = CPU_FEATURE_ACTIVE(AES),
                                    .pclmul = CPU_FEATURE_ACTIVE(PCLMULQDQ),
                                    .sha = CPU_FEATURE_ACTIVE(SHA),
                                    .bmi1 = CPU_FEATURE_ACTIVE(BMI1),
                                    .bmi2 = CPU_FEATURE_ACTIVE(BMI2),
                                    .fma = CPU_FEATURE_ACTIVE(FMA),
                                    .avx2 = CPU_FEATURE_ACTIVE(AVX2),
                                    .vaes = CPU_FEATURE_ACTIVE(VAES),
                                    .vpclmul = CPU_FEATURE_ACTIVE(VPCLMULQDQ),
                                    .avx512f = CPU_FEATURE_ACTIVE(AVX512F),
                                    .avx512dq = CPU_FEATURE_ACTIVE(AVX512DQ),
                                    .avx512bw = CPU_FEATURE_ACTIVE(AVX512BW),
                                    .avx512vl = CPU_FEATURE_ACTIVE(AVX512VL),
                                    .avx512vbmi = CPU_FEATURE_ACTIVE(AVX512_VBMI)};
#else
  static const CpuFeatures features;
#endif
  return features;
}

}  // namespace counterchain
