#include <fmt/core.h>

#include "tests/system/program.hpp"

namespace counterchain::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Host : public Program {
 protected:
  Host() {
    write_random("plain", 3 * mebibyte);
    ok(fmt::format("counterchain keygen -o key; ln -s '{}' ssh",
                   data_file("../support/mock_ssh.sh").string()));
  }
};

TEST_F(Host, DefaultThreadsFollowTheCpuQuota) {
  if (run("unshare -rm mount -t tmpfs none /sys/fs/cgroup && test $(nproc) -gt 1").status != 0) {
    GTEST_SKIP() << "needs two cores and a mount namespace";
  }
  write("script", R"(
    mount -t tmpfs none /sys/fs/cgroup; mkdir /sys/fs/cgroup/cpu
    for quota in 50000 150000; do
      echo $quota 100000 | tee /sys/fs/cgroup/{,cpu/}cpu.max > /dev/null
      counterchain encrypt -k key plain -o sealed --force --stats stats
      jq '.workers | length' stats
      counterchain status --ssh n1 --ssh-command ./ssh --json | jq '.workers[0].threads'
    done)");
  EXPECT_EQ(ok("unshare -rm bash -e script"), "1\n1\n2\n2\n");
}

// QEMU 7.2 offers VAES, and computes the upper half of its results wrongly.
class WrongCpu : public Host {
 protected:
  void SetUp() override {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || !defined(__x86_64__)
    GTEST_SKIP() << "QEMU cannot run this build";
#endif
    if (run("qemu-x86_64 --version | grep 'version 7.2'").status != 0) {
      GTEST_SKIP() << "needs QEMU 7.2";
    }
    ok(R"sh(for program in counterchain counterchain-worker; do
              printf '#!/bin/sh\nexec qemu-x86_64 -cpu max "%s" "$@"\n' "$(command -v $program)" > $program
              chmod +x $program
            done)sh");
  }

  static auto names_vaes(const std::string& label) {
    return AllOf(HasSubstr(label + "these kernels failed their self-test"),
                 HasSubstr("vaes of aes-256"));
  }
};

TEST_F(WrongCpu, AutoTakesTheNextKernelAndSaysSo) {
  for (const char* mode : {"cc", "ctr", "gcm", "ccm", "ocb"}) {
    const Outcome job = run(fmt::format(
        "./counterchain encrypt -k key plain -o sealed --force --mode {} --segment-size 64KiB",
        mode));
    EXPECT_EQ(job.status, 0) << mode << job.err;
    EXPECT_THAT(job.err, names_vaes("warning: "));
    ok("counterchain decrypt -k key sealed | cmp - plain");
    ok("./counterchain decrypt -k key sealed | cmp - plain");
  }
  EXPECT_THAT(ok("./counterchain schemes"), Not(HasSubstr("vaes")));
}

TEST_F(WrongCpu, AKernelThatIsNamedIsRefused) {
  for (const char* how : {"./counterchain encrypt",
                          "counterchain encrypt --ssh n1 --ssh-command ./ssh --worker-program "
                          "./counterchain-worker"}) {
    refused(fmt::format("{} -k key plain -o sealed --kernel vaes", how), 4,
            "the vaes kernel of aes-256 failed its self-test");
  }
  EXPECT_FALSE(exists("sealed"));
}

TEST_F(WrongCpu, AWorkerStartsAndItsCoordinatorSaysSo) {
  const std::string flags = " --ssh n1 --ssh-command ./ssh --worker-program ./counterchain-worker";
  const Outcome job = run("counterchain encrypt -k key plain -o sealed" + flags);
  EXPECT_EQ(job.status, 0);
  EXPECT_THAT(job.err, names_vaes("warning: n1: "));
  ok("counterchain decrypt -k key sealed | cmp - plain");
  EXPECT_THAT(ok("counterchain status" + flags),
              AllOf(HasSubstr("aes-ni"), Not(HasSubstr("vaes"))));
}

}  // namespace
}  // namespace counterchain::test
