#include "common/base/cpu.hpp"

#include <gtest/gtest.h>

#include <fstream>
#include <map>

namespace counterchain::test {
namespace {

TEST(Cpu, HasTheFeaturesThatLinuxLists) {
  std::string flags;
#ifdef __x86_64__
  std::ifstream info("/proc/cpuinfo");
  while (std::getline(info, flags) && !flags.starts_with("flags")) {
  }
  if (flags.empty()) {
    GTEST_SKIP() << "/proc/cpuinfo lists no flags";
  }
#endif
  flags += ' ';
  const CpuFeatures& cpu = cpu_features();
  const std::map<std::string, bool> found{
      {"ssse3", cpu.ssse3},      {"sse4_1", cpu.sse4_1},     {"sse4_2", cpu.sse4_2},
      {"aes", cpu.aes},          {"pclmulqdq", cpu.pclmul},  {"sha_ni", cpu.sha},
      {"bmi1", cpu.bmi1},        {"bmi2", cpu.bmi2},         {"fma", cpu.fma},
      {"avx2", cpu.avx2},        {"vaes", cpu.vaes},         {"vpclmulqdq", cpu.vpclmul},
      {"avx512f", cpu.avx512f},  {"avx512dq", cpu.avx512dq}, {"avx512bw", cpu.avx512bw},
      {"avx512vl", cpu.avx512vl}};
  for (const auto& [name, present] : found) {
    EXPECT_EQ(present, flags.find(' ' + name + ' ') != std::string::npos) << name;
  }
}

}  // namespace
}  // namespace counterchain::test
