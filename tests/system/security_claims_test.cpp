#include <nlohmann/json.hpp>

#include "tests/system/program.hpp"

namespace counterchain::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class SecurityClaims : public Program {
 protected:
  // A stand-in for PractRand's program, which reads some of its input and prints `result`.
  void install_rng_test(const std::string& result) const {
    write("RNG_test", "#!/bin/sh\nhead -c 64 >> seen\nprintf '" + result + "' \"$3\"\n");
    ok("chmod +x RNG_test");
  }

  void reproduce(const std::string& arguments) {
    ok("PATH=$PWD:$PATH counterchain reproduce --quick --repeat 1 -o out " + arguments);
    claims_ = json::parse(read("out/claims.json"));
  }

  json claim(std::string_view words) const {
    for (const json& each : claims_) {
      if (each["claim"].get<std::string>().find(words) != std::string::npos) {
        return each;
      }
    }
    throw std::runtime_error("no claim says: " + std::string(words));
  }

  std::string observed(std::string_view words) const { return claim(words)["observed"]; }

 private:
  json claims_;
};

TEST_F(SecurityClaims, AreJudgedFromMeasurementsOrMarkedAsArguments) {
  install_rng_test(R"(length= (2^%s bytes)\n  no anomalies\n)");
  reproduce("--practrand-keys 2");
  for (const char* words : {"authenticates", "ecb with lorenz96", "a different key", "Five rounds",
                            "differential attacks"}) {
    EXPECT_EQ(claim(words)["finding"], "refuted") << words;
    EXPECT_EQ(claim(words)["timing"], "measured") << words;
  }
  for (const char* words : {"equal blocks", "a new ciphertext", "in its process", "ecb with bkg",
                            "is uniform", "entropy of random", "NIST", "PractRand"}) {
    EXPECT_EQ(claim(words)["finding"], "confirmed") << words;
  }
  for (const char* words : {"key space", "padding oracles"}) {
    EXPECT_EQ(claim(words)["timing"], "argument") << words;
  }
  EXPECT_EQ(claim("resists linear")["finding"], "not testable");
  EXPECT_THAT(observed("differential attacks"), HasSubstr("avalanche"));
  EXPECT_THAT(observed("authenticates"), HasSubstr("10 of 1002 changes are caught"));
  EXPECT_THAT(observed("authenticates"), HasSubstr("in ocb passes the check tamper-detection (1)"));
  EXPECT_THAT(observed("PractRand"), HasSubstr("0 of 2 keys"));
  EXPECT_EQ(read("seen").size(), 128);
  EXPECT_THAT(read("out/report.html"), HasSubstr("Table 1, the modes compared"));
  EXPECT_THAT(ok("cat out/tables/the-modes-compared*.csv"), HasSubstr("ctr-triangular"));
}

TEST_F(SecurityClaims, AnUnfinishedPractRandRunKeepsAnEarlierFailure) {
  write("RNG_test", "#!/bin/sh\n[ -e seen ] || echo FAIL\ntouch seen\n");
  ok("chmod +x RNG_test");
  reproduce("speck --practrand-keys 2");
  EXPECT_EQ(claim("PractRand")["finding"], "refuted");
  EXPECT_THAT(observed("PractRand"), HasSubstr("1 of 2 keys failed"));
  EXPECT_THAT(observed("PractRand"), HasSubstr("for 1 RNG_test ended without a result"));
}

}  // namespace
}  // namespace counterchain::test
