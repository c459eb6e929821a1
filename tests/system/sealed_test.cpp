#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "tests/support/known_answers.hpp"
#include "tests/system/program.hpp"

namespace counterchain::test {
namespace {

using testing::HasSubstr;

class Sealed : public Program {
 protected:
  Sealed() {
    write_random("plain", 2 * mebibyte + 77);
    ok("counterchain keygen -o key; counterchain keygen -o other; counterchain encrypt -k key "
       "plain -o sealed");
  }
};

TEST_F(Sealed, MadeOnOnePlacementItOpensOnAnyOther) {
  const Worker worker = start_worker("--insecure --threads 2");
  ok(fmt::format(R"(
    placements=('--threads 1' '--kernel scalar' '--local 3' '--workers {} --insecure')
    for from in "${{placements[@]}}"; do
      counterchain encrypt -k key $from plain -o sealed --force
      for to in "${{placements[@]}}"; do counterchain decrypt -k key $to sealed | cmp - plain; done
    done)",
                 worker.address));
}

TEST_F(Sealed, EverySchemeWorksOnThreadsAndOnWorkers) {
  const Worker worker = start_worker("--insecure --threads 2");
  write_random("plain", 20'001);
  for (const Scheme& scheme : all_schemes()) {
    const SchemeNames names = scheme.names();
    ok(fmt::format(
        R"(
      counterchain encrypt -k key {0} plain | counterchain decrypt -k key {1} | cmp - plain
      counterchain encrypt -k key {0} {1} plain | counterchain decrypt -k key | cmp - plain)",
        fmt::format("--allow-weak --segment-size 8K --cipher {} --mode {} --block-keys {}",
                    names.cipher, names.mode, names.block_keys),
        "--insecure --workers " + worker.address));
  }
}

TEST_F(Sealed, AWeakSchemeNeedsConsentAndSaysWhatIsWeak) {
  refused("counterchain encrypt -k key plain -o out --cipher des", 2, "56-bit");
  refused("counterchain encrypt -k key plain -o out --mode ecb", 2, "--allow-weak");
  refused("counterchain decrypt -k key sealed -o out --mode cc", 2, "header gives its scheme");
  EXPECT_FALSE(exists("out"));
}

TEST_F(Sealed, KeysRecipientsAndAPassphraseMix) {
  write("phrase", " open sesame \n\n");
  write("phrase-from-windows", "\xef\xbb\xbf open sesame \r\n");
  write("phrase-trimmed", "open sesame");
  ok(R"(
    counterchain keygen -o escrow; counterchain keygen -o second
    counterchain encrypt -k key -k second -r escrow.pub --passphrase-file phrase plain -o sealed --force
    for flags in '-k key' '-k second' '-k other -k escrow' '--passphrase-file phrase-from-windows'; do
      counterchain decrypt $flags sealed | cmp - plain
    done
    counterchain verify -k <(printf '\xef\xbb\xbf'; cat key) sealed)");
  refused("counterchain decrypt --passphrase-file phrase-trimmed sealed -o out", 5,
          "wrong passphrase");
  refused("counterchain decrypt -k escrow.pub sealed -o out", 2,
          "holds a public key, not a secret key");

  const auto slots = nlohmann::json::parse(ok("counterchain inspect --json sealed"))["slots"];
  ASSERT_EQ(slots.size(), 4);
  EXPECT_EQ(slots[2]["kind"], "recipient");
  EXPECT_THAT(read("escrow"), HasSubstr(slots[2]["fingerprint"].get<std::string>()));
  EXPECT_EQ(slots[3],
            nlohmann::json({{"kind", "passphrase"}, {"memory_kib", 262144}, {"passes", 3}}));
  refused("counterchain decrypt -k other sealed -o out", 5,
          slots[0]["fingerprint"].get<std::string>());
  EXPECT_FALSE(exists("out"));
}

TEST_F(Sealed, APassphraseIsAskedForTwiceOnTheTerminalAndNotShown) {
  const auto terminal =
      start("exec script -qec 'counterchain encrypt --ask-passphrase plain -o typed' /dev/null");
  for (const char* prompt : {"Passphrase: ", "Passphrase again: "}) {
    ASSERT_TRUE(eventually([&] { return terminal->out().ends_with(prompt); }));
    terminal->feed(bytes_of("sesame\n"));
  }
  const Outcome outcome = terminal->wait();
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, testing::Not(HasSubstr("sesame")));
  ok("counterchain decrypt --passphrase-file <(echo sesame) typed | cmp - plain");
  refused("counterchain decrypt --ask-passphrase typed", 2, "no terminal");
}

TEST_F(Sealed, CiphertextNeverGoesToATerminal) {
  const Outcome outcome = run("script -qec 'counterchain encrypt -k key plain' /dev/null");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.out, HasSubstr("not written to a terminal"));
}

TEST_F(Sealed, ProgressShowsOnATerminalOnly) {
  const std::string slow =
      "{ cat plain; sleep 0.3; cat plain; } | counterchain encrypt -k key -o out --force";
  EXPECT_THAT(ok("script -qec '" + slow + "' /dev/null"), HasSubstr("MB/s"));
  EXPECT_EQ(run(slow).err, "");
}

TEST_F(Sealed, DamageIsNamedOnEveryPlacementAndLeavesNoOutput) {
  const std::string sealed = read("sealed");
  const auto header_size =
      nlohmann::json::parse(ok("counterchain inspect --json sealed"))["header_size"]
          .get<std::size_t>();
  std::string changed = sealed;
  changed[mebibyte + 1000] ^= 1;
  for (const auto& [content, cause] :
       {std::pair{changed, "segment 1 (plaintext bytes 1048576-2097151)"},
        {sealed.substr(0, header_size + mebibyte + 64), "cut short after segment 0"},
        {sealed + "x", "extended"},
        {read("plain"), "not a sealed file"}}) {
    write("bad", content);
    const std::vector<std::string> before = directory.names();
    refused("counterchain decrypt -k key bad -o out", 1, cause);
    refused("counterchain decrypt -k key bad -o out --local 2", 1, cause);
    refused("counterchain verify -k key bad >&2", 1, cause);
    EXPECT_EQ(directory.names(), before);
  }
  write("bad", changed);
  EXPECT_TRUE(run("cat bad | counterchain decrypt -k key").out ==
              read("plain").substr(0, mebibyte));
}

TEST_F(Sealed, SalvageAndVerifyListTheSameRanges) {
  std::string bad = read("sealed");
  bad[mebibyte + 1000] ^= 1;
  write("bad", bad);
  refused("counterchain decrypt -q -k key --salvage bad -o out", 1,
          "damage: segment 1 (plaintext bytes 1048576-2097151)");
  EXPECT_TRUE(read("out") == read("plain").replace(mebibyte, mebibyte, mebibyte, '\0'));
  const Outcome outcome = run("counterchain verify -k key --json bad");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(nlohmann::json::parse(outcome.out),
            nlohmann::json::parse(R"({"intact": false, "segments": 3, "damaged":
      [{"offset": 1048576, "length": 1048576, "first_segment": 1, "segments": 1, "cause": "segment"}]})"));
}

TEST_F(Sealed, ARangeReadsOnlyItsSegments) {
  // The shell's count takes in those of the children that it has reaped.
  const std::string bytes_read = ok(R"(
    for i in $(seq 15); do cat plain; done > big
    counterchain encrypt -k key big -o sealed --force
    before=$(awk '/rchar/ {print $2}' /proc/$$/io)
    counterchain decrypt -k key --offset 15000kB --length 1MiB sealed -o part
    echo $(($(awk '/rchar/ {print $2}' /proc/$$/io) - before)))");
  EXPECT_GT(std::stoul(bytes_read), 2 * mebibyte);
  EXPECT_LT(std::stoul(bytes_read), 4 * mebibyte);
  EXPECT_TRUE(read("part") == read("big").substr(15'000'000, mebibyte));
  refused("counterchain decrypt -k key --offset 1G sealed", 2, "beyond the end");
}

TEST_F(Sealed, KeygenNeverOverwritesAndItsKindsDoNotMix) {
  const std::string key = read("key");
  refused("counterchain keygen -o key", 2, "already exists");
  EXPECT_EQ(read("key"), key);
  EXPECT_EQ(ok("counterchain keygen --node -o node; stat -c %a key node key.pub"),
            "600\n600\n644\n");
  refused("counterchain encrypt -k node plain -o out", 2, "holds a node's secret key");
  refused("counterchain-worker --listen 127.0.0.1:0 --node-key key --allow node.pub", 2,
          "not a node's secret key");
  EXPECT_THAT(run("chmod 644 key; counterchain verify -k key sealed").err,
              HasSubstr("readable by others"));
}

TEST_F(Sealed, TheCommandLineWinsOverConfigAndConfigOverTheUsers) {
  ok(R"(mkdir -p .config/counterchain
        printf 'key = ~/key\nquiet = false\nverbose = true\ncipher = serpent\nmode = ctr\nprocesses = 3\nthreads = 1\n' > .config/counterchain/config)");
  write("my#config",
        "\xef\xbb\xbf# mine\r\n  mode=cbc  # why not\r\n\r\nprocesses = 4\r\nforce = "
        "yes\r\nsalvage = no");
  const auto header = nlohmann::json::parse(ok(R"(
    counterchain encrypt --config 'my#config' --processes 5 --local 2 plain -o sealed
    counterchain decrypt sealed | cmp - plain
    counterchain inspect --json sealed)"));
  EXPECT_EQ(header["cipher"], "serpent");
  EXPECT_EQ(header["mode"], "cbc");
  EXPECT_EQ(header["processes"], 5);
  refused("counterchain schemes --config <(echo; echo ciphr = des)", 2,
          "line 2: unknown flag 'ciphr'");
}

TEST_F(Sealed, UsageErrorsExitTwo) {
  refused("counterchain encrpyt", 2, "did you mean encrypt");
  refused("counterchain encrypt --thread 2", 2, "did you mean --threads");
  refused("counterchain encrypt --thred 2", 2, "did you mean --threads");
  refused("counterchain encrypt -k key plain -o out --kernel scaler", 2, "did you mean scalar");
  refused("counterchain encrypt plain -o out", 2, "no key given");
  refused("counterchain encrypt -k missing plain -o out", 2, "cannot open missing");
  refused("counterchain encrypt -k key plain -o out --threads 1 --local 1", 2,
          "cannot be used together");
  refused("counterchain encrypt -k key plain -o out --threads 0", 2, "from 1 to");
  refused("counterchain encrypt -k key plain -o out --workers 127.0.0.1:1", 2, "--insecure");
  refused("counterchain-worker --listen 127.0.0.1:0", 2, "--insecure");
  refused("counterchain encrypt -k key missing -o out", 3, "cannot open missing");
}

TEST_F(Sealed, SchemesListsEveryCipherWithItsKernels) {
  const auto listed = nlohmann::json::parse(ok("counterchain schemes --json"));
  ASSERT_EQ(listed["ciphers"].size(), ciphers().size());
  for (const auto& cipher : listed["ciphers"]) {
    EXPECT_EQ(cipher["kernels"].back()["name"], "scalar");
  }
  EXPECT_THAT(ok("counterchain schemes"), HasSubstr("weak: its 56-bit key"));
}

}  // namespace
}  // namespace counterchain::test
