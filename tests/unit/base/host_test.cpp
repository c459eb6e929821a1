#include "common/base/host.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "tests/support/data.hpp"

namespace counterchain::test {
namespace {

TEST(Host, TheQuotaIsTheLeastOfAGroupAndItsAncestorsInEitherVersion) {
  const ScratchDirectory root;
  const auto write = [&](std::string_view name, std::string_view text) {
    std::filesystem::create_directories((root.path() / name).parent_path());
    write_file(root / name, bytes_of(text));
  };
  const auto quota = [&](std::string_view membership) {
    write("membership", membership);
    return cpu_quota(root / "membership", root.path());
  };
  write("jobs/cpu.max", "150000 100000\n");
  write("jobs/mine/cpu.max", "max 100000\n");
  write("cpu/cpu.cfs_quota_us", "-1\n");
  write("cpu/cpu.cfs_period_us", "100000\n");
  write("cpu/half/cpu.cfs_quota_us", "5000\n");
  write("cpu/half/cpu.cfs_period_us", "10000\n");
  EXPECT_EQ(quota("0::/jobs/mine\n"), 1.5);
  EXPECT_EQ(quota("3:cpu,cpuacct:/half\n0::/\n"), 0.5);
  EXPECT_TRUE(std::isinf(quota("4:cpuset:/half\n3:cpu:/\n")));
}

}  // namespace
}  // namespace counterchain::test
