#include "tests/system/program.hpp"

namespace counterchain::test {
namespace {

using FileNames = Program;
using HostNames = Program;

TEST_F(FileNames, MayHoldSpacesAnyScriptOrALeadingDash) {
  write_random("plain", 1000);
  ok(R"sh(
    for name in 'two words' 'größe 大きさ حجم' -dash --force $'not\xff utf-8' $'new\nline'; do
      cp plain "./$name"
      counterchain keygen -o "$name.key"
      counterchain encrypt -k "$name.key" -o "$name.cch" -- "$name"
      counterchain decrypt --key="$name.key" --output "$name.out" -- "$name.cch"
      cmp plain "./$name.out"
    done)sh");
}

TEST_F(HostNames, AWorkerMayBeAnIpv6Host) {
  if (run("grep -q '^0\\{31\\}1 ' /proc/net/if_inet6").status != 0) {
    GTEST_SKIP() << "this host has no IPv6 loopback";
  }
  const Worker worker = start_worker("--insecure", "'[::1]:0'");
  EXPECT_THAT(ok("counterchain status --insecure --workers '" + worker.address + "'"),
              testing::StartsWith("[::1]:"));
}

}  // namespace
}  // namespace counterchain::test
