#include "coordinator/research/audit/audit.hpp"

#include <gmock/gmock.h>

#include <map>
#include <set>

#include "common/base/names.hpp"
#include "coordinator/research/audit/check.hpp"
#include "tests/support/data.hpp"

namespace counterchain::audit {
namespace {

using testing::HasSubstr;

Subject subject(const SchemeNames& names, std::uint64_t seed = 1) {
  return {Scheme(names), seed, 2};
}

Picture noise(const Picture& like) {
  return unpacked(test::seeded_bytes(2 * like.samples.size(), 1), {&like, 1}).front();
}

TEST(Audit, AesInCounterModeGivesEvenlySpreadPValuesOverManySeeds) {
  constexpr int seeds = 60;
  const Picture picture = noise({48, 40, 3});
  std::map<std::string, int> low;
  for (int seed = 0; seed < seeds; ++seed) {
    for (const Check& check : statistics_checks(subject({"aes-256", "ctr"}, seed), picture)) {
      EXPECT_GT(check.p_value, level) << check.name << " with seed " << seed;
      low[check.name] += check.p_value < 0.25 ? 1 : 0;
    }
  }
  EXPECT_EQ(low.size(), 12);
  for (const auto& [name, count] : low) {
    EXPECT_GT(two_sided_binomial_p(count, seeds, 0.25), 0.01 / 12) << name << ": " << count;
  }
}

TEST(Audit, APictureIsJudgedAtItsOwnDepth) {
  for (const unsigned maximum : {1, 15, 4095, 65535}) {
    const Picture plain = noise({.width = 192, .height = 128, .maximum = maximum});
    const std::vector<Check> checks = statistics_checks(subject({"aes-256", "ctr"}), plain);
    for (const Check& check : checks) {
      EXPECT_GT(check.p_value, level) << check.name << " with the maximum " << maximum;
    }
    EXPECT_EQ(find_named(checks, "histogram", "check").expected, maximum);
    EXPECT_EQ(find_named(checks, "npcr", "check").expected, maximum / (maximum + 1.0));
  }
  const std::vector<Check> of_bytes = picture_checks(subject({}), {16, 16});
  EXPECT_NEAR(find_named(of_bytes, "block-entropy", "check").expected.value(), 7.174966, 1e-6);
}

TEST(Audit, EcbLetsThePictureThrough) {
  const Subject ecb = subject({"aes-256", "ecb"});
  for (const Check& check : statistics_checks(ecb, drawn_picture())) {
    const bool of_the_block_function = check.name == "linear" || check.name == "differential";
    EXPECT_EQ(check.grade, of_the_block_function ? Grade::not_applicable : Grade::fail)
        << check.name;
  }
  const Check repeats = repeated_blocks(ecb);
  EXPECT_EQ(repeats.grade, Grade::fail);
  EXPECT_EQ(repeats.value, (1 << 17) - 1);
}

TEST(Audit, UnderOneIvOnlyChainingSpreadsAChangedPixel) {
  const Picture picture = drawn_picture();
  const std::vector<Check> ctr = same_iv_checks(subject({"aes-256", "ctr"}), picture);
  EXPECT_EQ(ctr.at(0).value, 1.0 / (512 * 512));
  EXPECT_EQ(ctr.at(1).value, 1.0 / (512 * 512 * 255));
  for (const Check& check : ctr) {
    EXPECT_EQ(check.grade, Grade::not_applicable) << check.name;
    EXPECT_LT(check.p_value.value(), 1e-100) << check.name;
  }
  EXPECT_EQ(same_iv_checks(subject({"aes-256:rounds=1", "cbc"}), picture).at(0).grade, Grade::fail);
  EXPECT_THAT(ctr[0].detail, HasSubstr("at least 0.995893"));
  for (const Check& check : same_iv_checks(subject({"aes-256", "cbc"}), picture)) {
    EXPECT_EQ(check.grade, Grade::pass) << check.name;
  }
}

TEST(Audit, CfbsFirstBlockDoesNotFailASmallPicture) {
  for (const Check& check : same_iv_checks(subject({"aes-256", "cfb"}), {16, 16})) {
    EXPECT_EQ(check.grade, Grade::pass) << check.name;
  }
}

TEST(Audit, OcbsIvsAreLongEnoughNotToRepeat) {
  SeededKeys trial(subject({"aes-256", "ocb"}), "test");
  std::set<Bytes> ciphertexts;
  for (int i = 0; i < 300; ++i, trial.renew_iv()) {
    ciphertexts.insert(trial.encrypt(Bytes(16)));
  }
  EXPECT_EQ(ciphertexts.size(), 300);
}

TEST(Audit, AFlatPictureHasNoPlaintextCorrelation) {
  EXPECT_EQ(plaintext_correlation(subject({}), {16, 16}).grade, Grade::not_applicable);
}

TEST(Audit, AvalancheTellsFiveRoundsFromThirtyTwo) {
  const Check five = avalanche(subject({"speck-5r"}));
  EXPECT_EQ(five.grade, Grade::fail);
  EXPECT_GT(five.value, 0.2);
  EXPECT_EQ(avalanche(subject({"speck"})).grade, Grade::pass);
  EXPECT_EQ(avalanche(subject({"des"})).grade, Grade::pass);
}

TEST(Audit, KeySensitivityFindsTheBitsThatAreIgnored) {
  EXPECT_EQ(key_sensitivity(subject({"serpent", "ecb", "bkg"})).grade, Grade::pass);
  const Check parity = key_sensitivity(subject({"des"}));
  EXPECT_EQ(parity.grade, Grade::fail);
  EXPECT_THAT(parity.detail, HasSubstr("8 of the 64 key bits lie beyond that, and 8 change"));
  EXPECT_EQ(key_sensitivity(subject({"serpent", "ctr", "logistic"})).grade, Grade::fail);
}

TEST(Audit, APeriodIsFoundAfterAnyLeadIn) {
  Bytes keys = test::seeded_bytes(10 * block_key_size, 1);
  EXPECT_EQ(period_of(keys), std::nullopt);
  append(keys, copy_of(ByteView(keys).last(3 * block_key_size)));
  EXPECT_EQ(period_of(keys), 3);
}

TEST(Audit, LorenzKeysCycleAndHashedKeysDoNot) {
  const Check lorenz = block_key_period(subject({"serpent", "ecb", "lorenz96"}));
  EXPECT_EQ(lorenz.grade, Grade::fail);
  EXPECT_THAT(lorenz.detail, HasSubstr("16 of 16"));
  EXPECT_EQ(block_key_period(subject({"serpent", "ecb", "bkg"})).grade, Grade::pass);
  EXPECT_EQ(block_key_period(subject({})).grade, Grade::not_applicable);
}

TEST(Audit, TheModesBehaveAsTheirDefinitionsSay) {
  struct Expected {
    std::string mode;
    std::size_t chained;
    std::optional<std::size_t> spoiled;
    std::size_t caught;
    std::size_t fresh;
  };
  for (const Expected& expected : std::vector<Expected>{{"ecb", 1, 1, 0, 0},
                                                        {"cbc", 1000, 2, 0, 1000},
                                                        {"cfb", 1000, 2, 0, 1000},
                                                        {"ctr", 1, 1, 0, 1000},
                                                        {"gcm", 1, std::nullopt, 1001, 1000},
                                                        // The head, the MAC and eight last blocks.
                                                        {"cc", 125, 2, 10, 1000}}) {
    SCOPED_TRACE(expected.mode);
    const ModeBehaviour found = behaviour_of(subject({"aes-128", expected.mode, "none", 8}));
    EXPECT_EQ(found.blocks_chained, expected.chained);
    EXPECT_EQ(found.blocks_spoiled, expected.spoiled);
    EXPECT_EQ(found.flips_caught, expected.caught);
    EXPECT_EQ(found.blocks_fresh, expected.fresh);
  }
}

TEST(Audit, ChangedHeadersGetPastTheChecksum) {
  const auto checks = mode_checks(subject({}));
  const Check& sealed = find_named(checks, "sealed-tamper-detection", "check");
  EXPECT_EQ(sealed.value, 1);
  EXPECT_THAT(sealed.detail, testing::HasSubstr("most changed headers take a key"));
}

TEST(Audit, OnlyAModeWithATagIsJudgedOnTampering) {
  for (const auto& [mode, grade] :
       {std::pair{"ctr", Grade::not_applicable}, {"cc", Grade::fail}, {"ccm", Grade::pass}}) {
    const auto checks = mode_checks(subject({"serpent", mode}));
    EXPECT_EQ(find_named(checks, "tamper-detection", "check").grade, grade) << mode;
    EXPECT_EQ(find_named(checks, "sealed-tamper-detection", "check").grade, Grade::pass) << mode;
  }
}

}  // namespace
}  // namespace counterchain::audit
