#pragma once

namespace counterchain {

// The x86-64 instructions that this process can run. All are false on other CPUs.
struct CpuFeatures {
  bool ssse3 = false;
  bool sse4_1 = false;
  bool sse4_2 = false;
  bool aes = false;
  bool pclmul = false;
  bool sha = false;
  bool bmi1 = false;
  bool bmi2 = false;
  bool fma = false;
  bool avx2 = false;
  bool vaes = false;
  bool vpclmul = false;
  bool avx512f = false;
  bool avx512dq = false;
  bool avx512bw = false;
  bool avx512vl = false;
  bool avx512vbmi = false;

  // The parts that every CPU with 512-bit integer vectors has.
  bool has_avx512() const { return avx512f && avx512dq && avx512bw && avx512vl; }
};

// From glibc, since GCC 12's __builtin_cpu_supports finds nothing on Hygon's and Zhaoxin's CPUs.
const CpuFeatures& cpu_features();

}  // namespace counterchain
