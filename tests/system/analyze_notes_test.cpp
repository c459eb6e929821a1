#include <nlohmann/json.hpp>

#include "tests/system/program.hpp"

namespace counterchain::test {
namespace {

using AnalyzeNotes = Program;

TEST_F(AnalyzeNotes, SayWhyATestHasNoVerdictOrCountsAsLess) {
  write_random("data", 16 * 60);
  const std::string command = "counterchain analyze --sequence-bits 128 data";
  EXPECT_THAT(ok(command),
              testing::AllOf(testing::HasSubstr("Chi-square: Needs 1280 bytes."),
                             testing::HasSubstr("frequency: Its 60 sequences count as 54,"),
                             testing::HasSubstr("dft: Needs sequences of 1000 bits.")));
  const auto found = nlohmann::json::parse(ok(command + " --json"));
  EXPECT_EQ(found["nist"][6]["note"], "Needs sequences of 1000 bits.");
  const auto one = nlohmann::json::parse(ok("counterchain analyze --json data"));
  EXPECT_FALSE(one["nist"][0].contains("note"));
}

}  // namespace
}  // namespace counterchain::test
