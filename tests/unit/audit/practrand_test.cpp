#include <gtest/gtest.h>

#include "coordinator/research/audit/check.hpp"
#include "tests/support/data.hpp"

namespace counterchain::audit {
namespace {

// A script stands in for RNG_test, alone on the PATH.
class RngTest : public testing::Test {
 protected:
  void SetUp() override { setenv("PATH", directory.path().c_str(), 1); }
  void TearDown() override { setenv("PATH", usual_path.c_str(), 1); }

  PractRand run_with(const std::string& script) const {
    const std::string program = directory / "RNG_test";
    test::write_file(program, bytes_of("#!/bin/sh\nPATH='" + usual_path + "'\n" + script));
    std::filesystem::permissions(program, std::filesystem::perms::owner_all);
    return run_practrand(subject, 3, 21);
  }

  std::string usual_path = std::getenv("PATH");
  test::ScratchDirectory directory;
  Subject subject{Scheme({"speck-5r", "ctr-triangular"})};
};

TEST_F(RngTest, GetsOneUnbrokenCiphertext) {
  EXPECT_EQ(run_with("head -c $((1 << $3)) > " + directory / "seen" +
                     "\necho \"length= 2 megabytes (2^$3 bytes), time= 0.1 seconds\""),
            PractRand::passed);
  EXPECT_TRUE(test::read_file(directory / "seen") ==
              SeededKeys(subject, "practrand", 3).encrypt(Bytes(2 * mebibyte)));
}

TEST_F(RngTest, SilenceOrAbsenceIsNoPass) {
  EXPECT_EQ(run_practrand(subject, 0, 21), PractRand::missing);
  EXPECT_EQ(run_with("echo '(2^20 bytes)'"), PractRand::unfinished);
  EXPECT_EQ(run_with("echo '(2^21 bytes)'; echo 'BCFN  R=+99  p = 0  FAIL !!'"), PractRand::failed);
}

}  // namespace
}  // namespace counterchain::audit
