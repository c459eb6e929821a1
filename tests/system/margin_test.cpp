#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "tests/system/program.hpp"

namespace counterchain::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class Margin : public Program {
 protected:
  json distinguisher_of(const std::string& flags) const {
    ok("counterchain audit --sequences 0 --force -o run " + flags);
    for (const json& check : json::parse(read("run/audit.json"))) {
      if (check["name"] == "distinguisher") {
        return check;
      }
    }
    return {};
  }

  // Has the program encrypt pairs of our own.
  double correlation_of(const std::string& cipher, std::size_t key_size,
                        const json& witness) const {
    const Bytes difference = from_hex(witness["difference"].get<std::string>());
    const Bytes mask = from_hex(witness["mask"].get<std::string>());
    constexpr std::size_t pairs = 1 << 20;
    Bytes blocks = seeded_bytes(pairs * mask.size(), 9);
    write("first", text_of(blocks));
    for (std::size_t at = 0; at < blocks.size(); ++at) {
      blocks[at] ^= difference[at % mask.size()];
    }
    write("second", text_of(blocks));
    const auto encrypted = [&](std::string_view name) {
      ok(fmt::format(
          "counterchain encrypt --raw --mode ecb --padding none --cipher {} --key-hex {} {} > out",
          cipher, to_hex(seeded_bytes(key_size, 8)), name));
      return read("out");
    };
    const std::string first = encrypted("first");
    const std::string second = encrypted("second");
    double sum = 0;
    for (std::size_t at = 0; at < first.size();) {
      unsigned parity = 0;
      for (const std::uint8_t bits : mask) {
        parity ^= (first[at] ^ second[at]) & bits;
        ++at;
      }
      sum += std::popcount(parity) % 2 == 0 ? 1 : -1;
    }
    return sum / pairs;
  }
};

TEST_F(Margin, TheAuditFindsTheTextbookDistinguishers) {
  for (const char* cipher :
       {"aes-128:rounds=3", "des:rounds=6", "speck:rounds=10", "serpent:rounds=4"}) {
    const json check = distinguisher_of(fmt::format("--cipher {}", cipher));
    EXPECT_EQ(check["verdict"], "fail") << cipher;
    EXPECT_THAT(
        check["detail"].get<std::string>(),
        testing::ContainsRegex(
            " at [0-9]+ rounds.* difference [0-9a-f]{16}.* mask [0-9a-f]{16}.* correlation of"));
  }
}

TEST_F(Margin, TheCheckIsOfTheBareCipherOnAnyThreads) {
  EXPECT_EQ(distinguisher_of("--cipher des:rounds=6 --mode ecb --threads 1")["detail"],
            distinguisher_of("--cipher des:rounds=6 --mode ctr --threads 3")["detail"]);
  EXPECT_EQ(distinguisher_of("--cipher des --mode ecb")["verdict"], "pass");
}

TEST_F(Margin, ItClimbsAndItsWitnessHoldsOnOtherData) {
  const std::string printed =
      ok("counterchain audit --margin --cipher speck:rounds=10,des:rounds=1..6 -o run");
  EXPECT_THAT(printed,
              testing::EndsWith("speck:rounds=10: 10 of 10 rounds\ndes:rounds=6: 6 of 6 rounds\n"));
  EXPECT_THAT(printed, HasSubstr("lower bound"));
  EXPECT_TRUE(exists("run/plots/margin.gp"));
  EXPECT_THAT(read("run/report.html"), HasSubstr("published attacks reach further"));
  const json speck = json::parse(read("run/margin.json"))[0];
  EXPECT_EQ(speck["distinguished"], 10);
  EXPECT_EQ(speck["steps"].size(), 10);
  const json& witness = speck["witness"];
  EXPECT_NEAR(correlation_of("speck:rounds=10", 16, witness) / witness["correlation"].get<double>(),
              1, 0.5);
  refused("counterchain audit --margin --cipher des -o run", 2, "already holds results");
  refused("counterchain audit --margin --cipher 3des", 2, "3des takes no `rounds=`");
}

TEST_F(Margin, AWiderMaskReachesSevenRoundsOfDes) {
  EXPECT_THAT(ok("counterchain audit --margin --cipher des"),
              testing::EndsWith("\ndes: 7 of 16 rounds\n"));
}

TEST_F(Margin, NoClaimRestsOnTheSpeckPapersTwoMeasures) {
  write("paper.json", R"({"name": "one", "title": "One round", "claims": [
    {"claim": "A", "scheme": {"cipher": "aes-128:rounds=1", "mode": "cbc"}, "checks": ["linear", "differential"]},
    {"claim": "B", "scheme": {"cipher": "aes-128:rounds=1", "mode": "cbc"}, "checks": "linear", "least": 0.4, "most": 0.6},
    {"claim": "C", "scheme": {"cipher": "aes-128:rounds=1", "mode": "cbc"}, "checks": "distinguisher"}]})");
  ok("counterchain reproduce paper.json -o run");
  const json claims = json::parse(read("run/claims.json"));
  EXPECT_EQ(claims[0]["finding"], "not testable");
  EXPECT_EQ(claims[1]["finding"], "not testable");
  EXPECT_EQ(claims[2]["finding"], "refuted");
}

}  // namespace
}  // namespace counterchain::test
