#include <fmt/core.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "tests/system/program.hpp"

namespace counterchain::test {
namespace {

using nlohmann::json;
using testing::ContainsRegex;

const std::string endless_ctr = fmt::format(
    "counterchain encrypt --raw --mode ctr --key-hex {:064} --iv-hex {:032} < /dev/zero", 1, 2);

class Analyze : public Program {
 protected:
  json analysis(const std::string& arguments) const {
    return json::parse(ok("counterchain analyze --json " + arguments));
  }

  static long count(const json& found, std::string_view verdict) {
    return std::ranges::count_if(found["nist"],
                                 [&](const json& test) { return test["verdict"] == verdict; });
  }
};

TEST_F(Analyze, AFileAndAPipeGiveTheSameAnswer) {
  write_random("data", 300'000);
  const json found = analysis("data");
  EXPECT_EQ(found, analysis("--threads 1 < <(cat data)"));
  EXPECT_EQ(found["bytes"], 300'000);
  EXPECT_EQ(found["sequences"], 2);
  EXPECT_EQ(found["nist_bytes"], 250'000);
  EXPECT_EQ(found["histogram"].size(), 256);
  EXPECT_GT(found["entropy"], 7.999);
  EXPECT_NEAR(found["chi_square"], 255, 100);
  EXPECT_NEAR(found["serial_correlation"], 0, 0.01);
  EXPECT_EQ(found["nist"].size(), 15);
  EXPECT_EQ(count(found, "fail"), 0);
  EXPECT_THAT(ok("counterchain analyze data"),
              ContainsRegex("250000 of the 300000 bytes.*linear-complexity +2 .* pass"));
}

TEST_F(Analyze, AesInCounterModePassesAtTheExpectedRate) {
  const json found = analysis("--sequences 60 < <(" + endless_ctr + ")");
  EXPECT_EQ(found["bytes"], 60 * 125'000);
  EXPECT_EQ(count(found, "pass"), 15);
  const json& templates = found["nist"][7];
  EXPECT_EQ(templates["p_values"].size(), 148);
  EXPECT_NEAR(templates["proportion"], 0.99, 0.004);
}

TEST_F(Analyze, ConstantAndCountingBytesFail) {
  const json constant = analysis("--sequences 1 /dev/zero");
  EXPECT_EQ(constant["entropy"], 0);
  EXPECT_TRUE(constant["serial_correlation"].is_null());
  EXPECT_EQ(count(constant, "pass"), 0);
  EXPECT_EQ(count(constant, "fail"), 13);

  std::string bytes;
  while (bytes.size() < 128'000) {
    bytes += static_cast<char>(bytes.size());
  }
  write("counting", bytes);
  const json counting = analysis("counting");
  EXPECT_EQ(counting["entropy"], 8);
  EXPECT_EQ(counting["chi_square_verdict"], "fail");
  // Counting has as many ones as zeros, so only the tests of patterns can see it.
  for (const json& test : counting["nist"]) {
    const std::string name = test["name"];
    if (name == "dft" || name == "serial" || name == "universal" || name.ends_with("template")) {
      EXPECT_EQ(test["verdict"], "fail") << name;
    }
  }
}

TEST_F(Analyze, ShortInputIsNotApplicable) {
  EXPECT_EQ(count(analysis("/dev/null"), "not applicable"), 15);
  EXPECT_THAT(ok("counterchain analyze /dev/null"), ContainsRegex("frequency.*not applicable"));
  write_random("short", 16);
  EXPECT_EQ(count(analysis("short"), "not applicable"), 10);
}

TEST_F(Analyze, MemoryDoesNotGrowWithTheNumberOfSequences) {
  const auto peak = [&](int sequences) {
    const Outcome outcome = run(fmt::format(
        "exec counterchain analyze --threads 2 --sequence-bits 24000 --sequences {} /dev/urandom",
        sequences));
    EXPECT_EQ(outcome.status, 0);
    return outcome.peak_memory;
  };
  // Keeping these sequences would take over 3 MiB.
  EXPECT_LT(peak(3000), peak(100) + 2 * mebibyte);
}

TEST_F(Analyze, AnEndlessEncryptionEndsQuietlyWhenItsReaderDoes) {
  const Outcome outcome =
      run(endless_ctr + " | counterchain analyze --sequences 1 >out || exit ${PIPESTATUS[0]}");
  EXPECT_EQ(outcome.status, 128 + SIGPIPE);
  EXPECT_EQ(outcome.err, "");
}

TEST_F(Analyze, RefusesBadUsage) {
  refused("counterchain analyze missing", 3, "missing");
  refused("counterchain analyze --sequence-bits 1001 /dev/null", 2, "multiple of 8");
  refused("counterchain analyze --sequences 0 /dev/null", 2, "--sequences");
}

}  // namespace
}  // namespace counterchain::test
