#include "common/base/cpu.hpp"

#include <gtest/gtest.h>

namespace counterchain::test {
namespace {

// Not /proc/cpuinfo, from which the kernel may take flags that CPUID still shows.
TEST(Cpu, HasTheFeaturesThatTheCompilerFinds) {
  const CpuFeatures& cpu = cpu_features();
#ifdef __x86_64__
  if (!__builtin_cpu_is("intel") && !__builtin_cpu_is("amd")) {
    GTEST_SKIP() << "the compiler may find none on this CPU";
  }
  EXPECT_EQ(cpu.ssse3, __builtin_cpu_supports("ssse3") != 0);
  EXPECT_EQ(cpu.sse4_1, __builtin_cpu_supports("sse4.1") != 0);
  EXPECT_EQ(cpu.sse4_2, __builtin_cpu_supports("sse4.2") != 0);
  EXPECT_EQ(cpu.aes, __builtin_cpu_supports("aes") != 0);
  EXPECT_EQ(cpu.pclmul, __builtin_cpu_supports("pclmul") != 0);
  EXPECT_EQ(cpu.bmi1, __builtin_cpu_supports("bmi") != 0);
  EXPECT_EQ(cpu.bmi2, __builtin_cpu_supports("bmi2") != 0);
  EXPECT_EQ(cpu.fma, __builtin_cpu_supports("fma") != 0);
  EXPECT_EQ(cpu.avx2, __builtin_cpu_supports("avx2") != 0);
  EXPECT_EQ(cpu.vpclmul, __builtin_cpu_supports("vpclmulqdq") != 0);
  EXPECT_EQ(cpu.avx512f, __builtin_cpu_supports("avx512f") != 0);
  EXPECT_EQ(cpu.avx512dq, __builtin_cpu_supports("avx512dq") != 0);
  EXPECT_EQ(cpu.avx512bw, __builtin_cpu_supports("avx512bw") != 0);
  EXPECT_EQ(cpu.avx512vl, __builtin_cpu_supports("avx512vl") != 0);
  EXPECT_EQ(cpu.avx512vbmi, __builtin_cpu_supports("avx512vbmi") != 0);
#ifndef __clang__
  // Clang 14 does not know these two.
  EXPECT_EQ(cpu.sha, __builtin_cpu_supports("sha") != 0);
  EXPECT_EQ(cpu.vaes, cpu.avx2 && __builtin_cpu_supports("vaes") != 0);
#endif
#else
  EXPECT_FALSE(cpu.aes);
#endif
}

}  // namespace
}  // namespace counterchain::test
