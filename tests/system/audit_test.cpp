#include <nlohmann/json.hpp>

#include "tests/system/program.hpp"

namespace counterchain::test {
namespace {

using nlohmann::json;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Audit : public Program {
 protected:
  // By name.
  json checks() const {
    json by_name;
    for (const json& check : json::parse(read("audit/audit.json"))) {
      by_name[check.at("name").get<std::string>()] = check;
    }
    return by_name;
  }

  std::vector<std::string> graded(std::string_view verdict) const {
    std::vector<std::string> names;
    for (const json& check : checks()) {
      if (check["verdict"] == verdict) {
        names.push_back(check["name"]);
      }
    }
    return names;
  }
};

TEST_F(Audit, AnEarlierReportIsReplacedOnlyByForce) {
  ok("mkdir audit; echo mine > audit/report.html");
  refused("counterchain audit --sequences 0", 2, "already holds results");
  EXPECT_EQ(read("audit/report.html"), "mine\n");
  ok("counterchain audit --sequences 0 --force");
  EXPECT_THAT(read("audit/report.html"), HasSubstr("tamper-detection"));
}

TEST_F(Audit, AesInCbcPassesEveryApplicableCheckWithNoDecoder) {
  EXPECT_THAT(ok("PATH= $(which counterchain) audit --mode cbc --sequences 0"),
              HasSubstr("No check found a"));
  EXPECT_THAT(graded("fail"), ElementsAre());
}

TEST_F(Audit, AGreyBmpGivesTheAuditOfTheSamePixelsInATiff) {
  write_random("pixels", 32 * 20);
  EXPECT_THAT(ok(R"(
    for format in bmp tiff; do
      convert -size 32x20 -depth 8 gray:pixels grey.$format
      counterchain audit --mode ecb --sequences 0 --image grey.$format -o $format
    done
    cmp bmp/audit.json tiff/audit.json)"),
              HasSubstr("32 by 20 pixels, 1 channel"));
}

TEST_F(Audit, AesInCounterModePassesEveryApplicableCheck) {
  EXPECT_THAT(ok("counterchain audit --mode ctr --sequences 8"), HasSubstr("No check found a"));
  EXPECT_THAT(graded("fail"), ElementsAre());
  EXPECT_THAT(
      graded("not applicable"),
      ElementsAre("block-key-period", "chain-dependency", "differential", "error-propagation",
                  "linear", "npcr-same-iv", "tamper-detection", "uaci-same-iv"));
  EXPECT_EQ(graded("pass").size(), 31);
}

TEST_F(Audit, RawCounterChainMissesWhatASealedFileCatches) {
  EXPECT_THAT(ok("counterchain audit --sequences 0"), ContainsRegex("tamper-detection .* fail"));
  EXPECT_THAT(graded("fail"), ElementsAre("tamper-detection"));
  EXPECT_EQ(checks()["tamper-detection"]["value"], 18.0 / 1002);
  EXPECT_EQ(checks()["tamper-detection"]["expected"], 1);
  EXPECT_EQ(checks()["sealed-tamper-detection"]["value"], 1);
  EXPECT_THAT(read("audit/modes.csv"), HasSubstr("\ncc,63,2,18/1002,yes,yes,"));

  const std::string page = read("audit/report.html");
  EXPECT_THAT(page, HasSubstr("18 of 1002 changes are caught"));
  EXPECT_THAT(page, HasSubstr("data:image/png"));
  EXPECT_THAT(page, Not(HasSubstr("Not drawn")));
}

TEST_F(Audit, TheSeedAloneFixesTheResultsForAColourPictureFromAPipe) {
  write_random("pixels", 32 * 20 * 3);
  ok(R"(
    audit() {
      { echo P6 32 20 255; cat pixels; } | counterchain audit --image - --sequences 1 "$@"
    }
    audit --threads 1 --seed 7 -o one
    audit --threads 3 --seed 7 -o three
    audit --seed 8
    cmp one/audit.json three/audit.json)");
  EXPECT_NE(checks()["avalanche"]["value"], json::parse(read("one/audit.json"))[0]["value"]);
  EXPECT_THAT(checks()["plaintext-correlation"]["detail"].get<std::string>(),
              HasSubstr("1920 bytes"));
}

TEST_F(Audit, BadPicturesAreRefusedBeforeAnythingIsWritten) {
  write("notes.png", "not a picture");
  write("huge.pbm", "P4 8000 4000\n" + std::string(4'000'000, 'x'));
  refused("counterchain audit --image notes.png", 2, "cannot read notes.png as a picture");
  refused("counterchain audit --image huge.pbm", 2, "8000 by 4000");
  refused("counterchain audit --image /dev/zero", 2, "the limit for a picture");
  refused("counterchain audit --image missing.png", 3, "missing.png");
  EXPECT_FALSE(exists("audit"));
}

}  // namespace
}  // namespace counterchain::test
