#include "coordinator/analysis/audit/confined.hpp"

#include <gtest/gtest.h>
#include <sys/wait.h>

#include <cstdlib>
#include <stdexcept>

namespace counterchain::audit {
namespace {

Confined confine(const std::function<Bytes()>& work) {
  Confined result = run_confined({.memory = 16 * mebibyte, .cpu_seconds = 1}, work);
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1) << "a child is left";
  return result;
}

TEST(Confinement, PassesOnWhatTheWorkReturnsOrThrows) {
  const Confined returned = confine([] { return Bytes(mebibyte, 7); });
  EXPECT_EQ(returned.problem, "");
  EXPECT_TRUE(returned.output == Bytes(mebibyte, 7));
  EXPECT_EQ(confine([]() -> Bytes { throw std::runtime_error("why"); }).problem, "why");
}

TEST(Confinement, SurvivesACrashGreedAndAnEndlessLoop) {
  EXPECT_NE(confine([]() -> Bytes { std::abort(); }).problem, "");
  EXPECT_NE(confine([] { return Bytes(256 * mebibyte); }).problem, "");
  const auto spin = [] {
    const volatile bool spinning = true;
    while (spinning) {
    }
    return Bytes();
  };
  EXPECT_NE(confine(spin).problem, "");
}

}  // namespace
}  // namespace counterchain::audit
