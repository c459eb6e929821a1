#include <nlohmann/json.hpp>

#include "common/format/header/header.hpp"
#include "common/format/header/keyed_header.hpp"
#include "tests/system/mock_worker.hpp"
#include "tests/system/program.hpp"

namespace counterchain::test {
namespace {

using nlohmann::json;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Variants : public Program {
 protected:
  // The values of a field in a list of objects, each once and in order.
  static std::vector<std::string> distinct(const json& list, const char* field) {
    std::vector<std::string> values;
    for (const json& item : list) {
      if (std::ranges::count(values, item.at(field).get<std::string>()) == 0) {
        values.push_back(item.at(field));
      }
    }
    return values;
  }
};

TEST_F(Variants, RawMessagesHaveThePublishedBytesOnWorkersAndFromAConfigFile) {
  const Worker worker = start_worker("--insecure");
  write("plain", "pooner. In those");
  write("config", "cipher = speck:rounds=34:key=256\n");
  for (const std::string& flags :
       {std::string("--config config"), std::string("--cipher speck:key=256 --local 2"),
        "--cipher speck:key=256 --insecure --workers " + worker.address}) {
    EXPECT_EQ(to_hex(bytes_of(ok("counterchain encrypt --raw plain -o - --mode ecb --padding none "
                                 "--key-hex $(printf %02x {0..31}) " +
                                 flags))),
              "438f189c8db4ee4e3ef5c00504010941");
  }
}

TEST_F(Variants, SealedFilesAndArchivesKeepOneSpelling) {
  write_random("plain", 100'000);
  ok("counterchain keygen -o key; counterchain keygen -o other");
  refused("counterchain encrypt -k key plain --cipher aes-256:rounds=13", 2,
          "only 13 of its 14 rounds");
  ok(R"(
    counterchain encrypt -k key plain -o sound --cipher speck:key=192
    counterchain encrypt -k key plain -o sealed --cipher Speck:rounds=7:key=256 --allow-weak --local 2
    counterchain rekey -k key --new-key other sealed -o rekeyed
    counterchain decrypt -k other rekeyed -o - | cmp - plain
    counterchain encrypt -k key plain -o - --cipher aes-256:rounds=4 --allow-weak |
      counterchain decrypt -k key | cmp - plain
    counterchain archive -k key plain -o archive --cipher des:rounds=3 --allow-weak
    counterchain extract -k key archive -o out; cmp out/plain plain)");
  const json rekeyed = json::parse(ok("counterchain inspect --json rekeyed"));
  EXPECT_EQ(rekeyed["cipher"], "speck:key=256:rounds=7");
  EXPECT_EQ(rekeyed["weak"], true);
  EXPECT_EQ(json::parse(ok("counterchain inspect --json sound"))["weak"], false);
  EXPECT_THAT(ok("counterchain inspect archive"), HasSubstr("des:rounds=3"));
}

TEST_F(Variants, ABadParameterInAHeaderIsLikeAnUnknownCipher) {
  const UserKey key(Secret(seeded_bytes(32, 1)));
  for (const char* name : {"twofish", "speck:rounds=99", "speck:rounds=4..5", "speck:tweak=1"}) {
    try {
      container_of(create_header({{name}}, {.keys = {key}}));
      ADD_FAILURE() << name;
    } catch (const Error& error) {
      EXPECT_EQ(error.failure(), Failure::usage);
      EXPECT_THAT(error.what(), HasSubstr("this version cannot run the file's scheme"));
    }
  }
}

TEST_F(Variants, AWorkerThatKnowsNoneIsNamedAsTheCause) {
  Welcome edited = describe_this_node(1, false);
  edited.build = "edited";
  const MockWorker worker(
      [](const Reply& reply) {
        return encode(Reply{reply.ticket, Error(Failure::usage, "unknown cipher 'speck:key=256'",
                                                "choose from: speck", ErrorCode::unknown_name)});
      },
      edited);
  ok("counterchain keygen -o key");
  const std::string on_worker = " --insecure --workers " + worker.address;
  refused("counterchain encrypt -k key key.pub -o sealed --cipher speck:key=256" + on_worker, 2,
          "in its build, edited\nhint: install this build");
  EXPECT_FALSE(exists("sealed"));
}

TEST_F(Variants, AnotherBuildsSchemesAreSweptAndTheRestSkipped) {
  Welcome edited = describe_this_node(1, false);
  std::erase(edited.machine.modes, "ocb");
  const MockWorker worker([](const Reply& reply) { return encode(reply); }, edited);
  const Outcome outcome =
      run("counterchain sweep --cipher speck,speck:key=256 --mode ctr,ocb --sizes 1kB --repeat 1 "
          "--insecure --workers " +
          worker.address);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("lacks speck in ocb"));
}

TEST_F(Variants, BadUsesExitWithTwo) {
  const std::string raw =
      "counterchain encrypt --raw --key-hex $(printf %032d 0) /dev/null -o out --cipher ";
  refused(raw + "speck:rounds=33", 2, "from 1 to 32");
  refused(raw + "speck:rounds=4..5", 2, "ranges are for sweeps and audits");
  refused(raw + "speck:key=256", 2, "speck:key=256 takes 32");
  for (const char* mode : {"gcm", "ccm"}) {
    refused(raw + "des:rounds=9 --iv-hex $(printf %024d 0) --mode " + mode, 2,
            "does not work with des:rounds=9");
  }
  refused("counterchain sweep --cipher des:rounds=10..17", 2, "from 1 to 16");
  refused("counterchain audit --cipher speck,speck-5r:rounds=1..3", 2, "from 2 to 32");
  refused("counterchain audit --cipher des,3des --mode gcm", 2, "gcm does not work with des");
  EXPECT_THAT(directory.names(), Not(testing::Contains(testing::AnyOf("out", "audit", "results"))));
}

TEST_F(Variants, SchemesListsTheRanges) {
  EXPECT_THAT(ok("counterchain schemes"), HasSubstr("key=256:rounds=1..34"));
  EXPECT_EQ(
      json::parse(ok("counterchain schemes --json"))["ciphers"][0]["variants"],
      json::parse(R"([{"key_bits": 128, "rounds": 10, "least_rounds": 1, "most_rounds": 10}])"));
}

TEST_F(Variants, ASweepOnAWorkerComparesKeySizesAndSkipsKernelsThatAVariantLacks) {
  const Worker worker = start_worker("--insecure");
  const std::string sweep =
      "counterchain sweep --mode ctr --sizes 20kB --repeat 1 --insecure --workers " +
      worker.address;
  ok(sweep + " --cipher speck:key=128..256,speck-5r:key=128..256,speck:rounds=32");
  EXPECT_THAT(distinct(json::parse(read("results/results.json"))["results"], "cipher"),
              testing::UnorderedElementsAre("speck", "speck:key=192", "speck:key=256", "speck-5r",
                                            "speck-5r:key=192", "speck-5r:key=256"));
  refused(sweep + " --force --cipher aes-128:rounds=4 --kernel libgcrypt", 2,
          "nothing can be run: aes-128:rounds=4 has no kernel 'libgcrypt'");
}

TEST_F(Variants, APaperFileTakesThem) {
  write("paper.json", R"({"name": "rounds",
      "studies": {"cipher": "speck:rounds=4..5", "mode": "ctr", "nodes": 1, "size": 16000},
      "claims": {"claim": "Five rounds suffice", "reported": "they do", "checks": "avalanche",
                 "scheme": {"cipher": "Speck:rounds=5", "mode": "ctr"}}})");
  ok("counterchain reproduce paper.json --repeat 1 --budget 0");
  EXPECT_THAT(distinct(json::parse(read("results/results.json"))["results"], "cipher"),
              testing::UnorderedElementsAre("speck:rounds=4", "speck:rounds=5"));
  EXPECT_EQ(json::parse(read("results/claims.json"))[0]["finding"], "refuted");
}

TEST_F(Variants, AnAuditSetsSchemesSideBySideAndPlotsTheBias) {
  write_random("pixels", std::size_t{32} * 32);
  const std::string audit =
      "{ echo P5 32 32 255; cat pixels; } | counterchain audit --image - --sequences 0 ";
  const std::string text =
      ok(audit + "--cipher speck:rounds=6,speck:rounds=11..12 --mode ctr --block-keys none,bkg");
  EXPECT_THAT(text,
              ContainsRegex("speck:rounds=6 in ctr +0\\.[1-5][0-9]+ +0\\.016[0-9] .* avalanche"));
  EXPECT_THAT(text, ContainsRegex("speck:rounds=12 in ctr +0\\.01[0-9]+ +0\\.016[0-9] .* 0 +none"));
  EXPECT_THAT(text, HasSubstr("Passing proves nothing"));
  const json checks = json::parse(read("audit/audit.json"));
  EXPECT_THAT(
      distinct(checks, "scheme"),
      ElementsAre("speck:rounds=6 in ctr", "speck:rounds=11 in ctr", "speck:rounds=12 in ctr"));
  EXPECT_THAT(read("audit/plots/bias-by-rounds.svg"), HasSubstr("noise floor, 0.016"));
  EXPECT_THAT(read("audit/report.html"), HasSubstr("with 6, and under the noise floor with 11"));

  ok(audit + "--cipher speck:rounds=6 --mode ctr -o alone");
  const json alone = json::parse(read("alone/audit.json"));
  ASSERT_EQ(checks.size(), 3 * alone.size());
  EXPECT_TRUE(std::equal(alone.begin(), alone.end(), checks.begin()));
}

// Every audit says so.
TEST_F(Variants, SpeckPassesEveryCheckWithElevenRounds) {
  const std::string text = ok("counterchain audit --cipher speck:rounds=11 --mode ctr");
  EXPECT_THAT(text, HasSubstr("No check found a fault"));
  EXPECT_THAT(text, HasSubstr("it runs only 11 of its 32 rounds"));
}

}  // namespace
}  // namespace counterchain::test
