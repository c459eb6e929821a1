#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "common/crypto/mode/message.hpp"
#include "tests/support/known_answers.hpp"
#include "tests/system/program.hpp"

namespace counterchain::test {
namespace {

using Raw = Program;

std::string raw_flags(const Scheme& scheme, ByteView key, ByteView iv) {
  const SchemeNames names = scheme.names();
  return fmt::format("--raw --cipher {} --mode {} --block-keys {} --processes {} --key-hex {}{}",
                     names.cipher, names.mode, names.block_keys, names.processes, to_hex(key),
                     iv.empty() ? "" : " --iv-hex " + to_hex(iv));
}

std::string raw_flags(const SchemeNames& names) {
  const Scheme scheme(names);
  return raw_flags(scheme, seeded_bytes(scheme.cipher().key_size, 1),
                   seeded_bytes(scheme.sizes().sealed_iv, 2));
}

TEST_F(Raw, EveryKnownAnswerHoldsThroughFilesAndPipes) {
  for (const SchemeVector& row : scheme_vectors()) {
    SCOPED_TRACE(row.label);
    write("plain", text_of(row.plaintext));
    write("message", text_of(row.ciphertext));
    write("decrypted", text_of(row.decrypted()));
    ok(fmt::format(R"(
      cat plain | counterchain encrypt {0} | cmp - message
      counterchain decrypt {0} message -o out --force
      cmp out decrypted)",
                   raw_flags(Scheme(row.names), row.key, row.iv) +
                       (row.padding.empty() ? "" : " --padding " + row.padding)));
  }
}

TEST_F(Raw, RecheckAcceptsEveryKernelAfterAPartialBlock) {
  write_random("plain", 1001);
  for (const char* mode : {"ctr", "ctr-triangular", "cfb", "ofb", "gcm", "ocb"}) {
    const SchemeNames names{.mode = mode};
    const Scheme scheme(names);
    for (const Kernel& kernel : scheme.cipher().kernels) {
      ok(fmt::format(
          "counterchain encrypt {0} plain | counterchain decrypt {0} | cmp - plain",
          raw_flags(names) + " --recheck --threads 1 --kernel " + std::string(kernel.name)));
    }
  }
}

TEST_F(Raw, ExchangesWithOpensslBothWays) {
  write_random("plain", 100'003);
  for (const auto& [ours, theirs] : {std::pair{"aes-128", "aes-128"},
                                     {"aes-192", "aes-192"},
                                     {"aes-256", "aes-256"},
                                     {"des", "des"},
                                     {"3des", "des-ede3"}}) {
    for (const std::string mode : {"ecb", "cbc", "cfb", "ofb", "ctr"}) {
      const Scheme scheme({ours, mode});
      if (mode == "ctr" && scheme.cipher().block_size == 8) {
        continue;
      }
      const Bytes key = seeded_bytes(scheme.cipher().key_size, 1);
      // As a counter, this wraps at once.
      const Bytes iv(scheme.sizes().sealed_iv, 0xff);
      const std::string openssl =
          fmt::format("openssl enc -provider legacy -provider default -{}-{} -K {}{}", theirs, mode,
                      to_hex(key), iv.empty() ? "" : " -iv " + to_hex(iv));
      ok(fmt::format(R"(
        counterchain encrypt {0} plain | {1} -d | cmp - plain
        {1} -in plain | counterchain decrypt {0} | cmp - plain)",
                     raw_flags(scheme, key, iv), openssl));
    }
  }
}

TEST_F(Raw, HasTheSameBytesOnEveryPlacement) {
  write_random("plain", 3 * mebibyte + 5);
  const Worker worker = start_worker("--insecure --threads 3");
  for (const SchemeNames& names : {SchemeNames{},
                                   {"des", "cc", "none", 8},
                                   {"aes-128", "cbc"},
                                   {"3des", "ctr"},
                                   {"serpent", "ecb", "bkg"},
                                   {"speck-5r", "ctr-triangular"},
                                   {"aes-256", "gcm"}}) {
    ok(fmt::format(R"(
      counterchain encrypt {0} --threads 1 plain -o expected --force
      for placement in '--threads 5' '--local 3' '--local 8' '--workers {1} --insecure'; do
        counterchain encrypt {0} $placement plain -o message --force
        cmp message expected
        counterchain decrypt {0} $placement message | cmp - plain
      done)",
                   raw_flags(names), worker.address));
  }
}

TEST_F(Raw, EightWorkersGetOneProcessEach) {
  write_random("plain", 20 * mebibyte);
  ok("counterchain encrypt " + raw_flags({.processes = 8}) +
     " --local 8 plain -o message --stats stats.json");
  const auto stats = nlohmann::json::parse(read("stats.json"));
  EXPECT_EQ(stats["bytes"], 20 * mebibyte);
  EXPECT_EQ(stats["retries"], 0);
  EXPECT_GT(stats["seconds"], 0);
  EXPECT_EQ(stats["mac"], to_hex(bytes_of(read("message")).last(16)));
  ASSERT_EQ(stats["workers"].size(), 8);
  for (int i = 0; i < 8; ++i) {
    const auto& worker = stats["workers"][i];
    EXPECT_EQ(worker["name"], fmt::format("local-{}", i + 1));
    EXPECT_EQ(worker["processes"], nlohmann::json::array({i + 1}));
    EXPECT_EQ(worker["tasks"], 3);
    EXPECT_NEAR(worker["bytes"].get<double>(), 2.5 * mebibyte, 128);
    EXPECT_GT(worker["compute_seconds"], 0);
  }
}

TEST_F(Raw, CounterChainDrawsItsOwnCounterAndWarnsOfItsMac) {
  write_random("plain", 1000);
  write("key.hex", "# a comment\r\n0x" + std::string(32, 'A') + "\r\n" + std::string(32, 'b'));
  ok("for n in 1 2; do counterchain encrypt --raw --key-hex-file key.hex plain -o m$n; done");
  EXPECT_NE(read("m1"), read("m2"));
  const Outcome outcome = run("counterchain decrypt --raw --key-hex-file key.hex m2");
  EXPECT_EQ(outcome.out, read("plain"));
  EXPECT_THAT(outcome.err, testing::MatchesRegex("warning: [^\n]*MAC is partial[^\n]*\n"));
  refused("counterchain decrypt --raw --key-hex " + std::string(64, '0') + " m2 -o out", 1,
          "MAC does not match");
  EXPECT_FALSE(exists("out"));
}

TEST_F(Raw, SchemesKeysAndIvsThatMakeNoSenseSayWhatWouldWork) {
  const std::string encrypt =
      "echo x | counterchain encrypt --raw --key-hex " + std::string(64, '1');
  refused(encrypt + " --cipher des --mode gcm", 2, "gcm takes --cipher aes-128");
  refused(encrypt + " --block-keys bkg", 2, "--mode ecb, ctr");
  refused(encrypt + " --cipher aes-128", 2, "32 hex digits");
  refused(encrypt + " --mode ctr", 2, "--iv-hex with 32 hex digits");
  refused(encrypt + " --mode ccm --iv-hex 00", 2, "7 to 13 bytes");
  refused(encrypt + " --mode ecb --iv-hex 00", 2, "takes no IV");
  refused(encrypt + " --padding none", 2, "whole number");
  refused(encrypt + " --kernel quantum", 2, "scalar");
  refused(encrypt + " -k key", 2, "--key-hex");
}

TEST_F(Raw, ATaskLargerThanAFrameReachesAWorker) {
  write_random("plain", 9 * mebibyte + 1);
  ok(fmt::format(R"(
    counterchain encrypt {0} --local 1 plain | counterchain decrypt {0} | cmp - plain
    counterchain encrypt {0} plain | counterchain decrypt {0} --local 1 | cmp - plain)",
                 raw_flags({.mode = "gcm"}) + " --task-size 10MiB"));
}

TEST_F(Raw, MessagesHeldInMemoryHaveLimits) {
  ok("truncate -s 1025M big");
  refused("counterchain encrypt big " + raw_flags({}) + " >/dev/null", 2, "limit of 1 GiB");
  refused("counterchain decrypt big " + raw_flags({.mode = "gcm"}) + " >/dev/null", 2,
          "limit of 1 GiB");
}

TEST_F(Raw, AnEndlessStreamEndsQuietlyWithItsReader) {
  const Outcome outcome = run("counterchain encrypt --local 2 " + raw_flags({.mode = "ctr"}) +
                              " </dev/zero | head -c 5000000 | wc -c");
  EXPECT_EQ(outcome.status, 128 + SIGPIPE);
  EXPECT_EQ(outcome.out, "5000000\n");
  EXPECT_EQ(outcome.err, "");
}

}  // namespace
}  // namespace counterchain::test
