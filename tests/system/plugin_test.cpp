#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "tests/system/program.hpp"

namespace counterchain::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

// Speck128/128, whose bytes the built-in one gives too.
constexpr std::string_view speck_source = R"(#include <counterchain/plugin.h>
#include <string.h>
struct state { unsigned rounds; uint64_t keys[32]; };
#define ROUND(x, y, k) (x = (x >> 8 | x << 56) + y ^ (k), y = (y << 3 | y >> 61) ^ x)
void setup(void* memory, const uint8_t* key, unsigned rounds) {
  struct state* s = memory;
  uint64_t w[2];
  memcpy(w, key, 16);
  s->rounds = rounds;
  for (uint64_t i = 0; i < 32; ++i) { s->keys[i] = w[0]; ROUND(w[1], w[0], i); }
}
void encrypt(const void* memory, uint8_t* blocks, size_t count) {
  const struct state* s = memory;
  for (size_t n = 0; n < count; ++n) {
    uint64_t w[2];
    memcpy(w, blocks + 16 * n, 16);
    for (unsigned i = 0; i < s->rounds; ++i) ROUND(w[1], w[0], s->keys[i]);
    memcpy(blocks + 16 * n, w, 16);
  }
}
void decrypt(const void* memory, uint8_t* blocks, size_t count) {
  const struct state* s = memory;
  for (; count; --count, blocks += 16) {
    uint64_t w[2];
    memcpy(w, blocks, 16);
    for (unsigned i = s->rounds; i--;) {
      w[0] ^= w[1]; w[0] = w[0] >> 3 | w[0] << 61;
      w[1] = (w[1] ^ s->keys[i]) - w[0]; w[1] = w[1] << 8 | w[1] >> 56;
    }
    memcpy(blocks, w, 16);
  }
}
const struct counterchain_cipher counterchain_cipher = {
  COUNTERCHAIN_PLUGIN_ABI, "mine", 16, 16, 32, sizeof(struct state), setup, encrypt, decrypt,
  "000102030405060708090a0b0c0d0e0f", "206d616465206974206571756976616c", "180d575cdffe60786532787951985da6"
};
)";

class Plugin : public Program {
 protected:
  Plugin() {
    write("mine.c", speck_source);
    write_random("plain", 300'001);
    prelude = fmt::format(R"sh(
      root='{}' key='--raw --key-hex {}'
      library() {{ cc -O1 -shared -fPIC -Wl,-Bsymbolic -I"$(dirname "$(which counterchain)")/../include" "$1.c" -o "$1.so"; }}
    )sh",
                          data_file("../..").string(), std::string(32, '5'));
  }

  // A copy of mine.c, with those changes.
  void edit(const std::string& name,
            std::initializer_list<std::pair<std::string, std::string>> changes) const {
    std::string source(speck_source);
    for (const auto& [from, to] : changes) {
      source.replace(source.find(from), from.size(), to);
    }
    write(name, source);
  }

  const std::pair<std::string, std::string> no_answer{"\"0001", "//"};
  const std::string encrypt = "counterchain encrypt $key plain -o out --force --cipher mine ";
};

TEST_F(Plugin, TheManualsStepsRunAsPrinted) {
  const std::string printed = ok(R"sh(
    sed -n '/^```c$/,/^```$/p' "$root/docs/schemes.md" | sed '1d;$d' > xtea.c
    bash -euo pipefail <(sed -n '/^# try the plug-in$/,/^```$/p' "$root/docs/schemes.md" | sed '$d'))sh");
  // As the manual says, the fifth round needs a search that a slow host is spared.
  const bool was_spared = printed.find("too slow") != std::string::npos;
  EXPECT_THAT(printed, testing::ContainsRegex(was_spared ? "\nxtea: [45] of 32 rounds\n$"
                                                         : "\nxtea: 5 of 32 rounds\n$"));
  EXPECT_THAT(printed, AllOf(HasSubstr("it gives its known answer"),
                             HasSubstr("49 7d f3 d0 72 61 2c b5"), HasSubstr("key set-up (ns)")));
  const auto results = nlohmann::json::parse(read("speed/results.json"));
  EXPECT_THAT(results["environment"]["plug-in xtea"].get<std::string>(), HasSubstr("source "));
  EXPECT_GT(results["costs"][2]["key_setup_seconds"], 0);
  // Without the plug-in, as whoever is sent the results would.
  EXPECT_THAT(ok("counterchain report speed"), HasSubstr("xtea:rounds=8"));
}

// From the appendix of Bogdanov et al. (CHES 2007).
TEST_F(Plugin, PresentGivesItsDesignersVectors) {
  EXPECT_EQ(ok(R"(
    for key in 00000000000000000000 ffffffffffffffffffff; do
      echo 0000000000000000FFFFFFFFFFFFFFFF | basenc -d --base16 |
        counterchain encrypt --raw --plugin "$root/docs/present.c" --cipher present-80 \
          --mode ecb --padding none --key-hex $key | basenc --base16
    done)"),
            "5579C1387B228445A112FFC72F68417B\nE72C46C0F59450493333DCD3213210D2\n");
}

TEST_F(Plugin, InEveryModeItGivesTheBuiltInCiphersBytes) {
  edit("mine.c", {{"for (size_t n = 0;",
                   "if ((uintptr_t)blocks % 16) __builtin_trap(); for (size_t n = 0;"}});
  ok(R"sh(
    library mine
    for scheme in 'ecb 0' 'cbc 16' 'cfb 16' 'ofb 16' 'ctr 16' 'cc 16' 'ccm 12' 'gcm 12' 'ocb 12' 'ctr-triangular 16'; do
      set -- $scheme
      flags="$key --mode $1"
      (($2 == 0)) || flags+=" --iv-hex $(printf "%0$((2 * $2))d" 1)"
      for rounds in '' :rounds=7; do
        counterchain encrypt $flags --plugin mine.so --cipher mine$rounds plain > out
        counterchain encrypt $flags --cipher speck$rounds --kernel scalar plain | cmp - out
        counterchain decrypt $flags --plugin mine.so --cipher mine$rounds out | cmp - plain
      done
    done)sh");
}

TEST_F(Plugin, WorkersThatAreStartedLoadItToo) {
  ok(R"(
    mkdir 'a b' scratch; mv mine.c 'a b'; ln -s "$root/tests/support/mock_ssh.sh" ssh
    for place in '--local 2' '--ssh n1 --ssh-command ./ssh'; do
      TMPDIR=$PWD/scratch counterchain encrypt $key --plugin 'a b/mine.c' --cipher mine:rounds=9 $place plain |
        counterchain decrypt $key --cipher speck:rounds=9 | cmp - plain
    done
    rmdir scratch
    counterchain sweep --plugin 'a b/mine.c' --simulate --nodes 2 --sizes 10kB --repeat 1 | grep mine)");
}

TEST_F(Plugin, AWorkerWithoutItOrWithAnotherVersionGetsNoWork) {
  edit("rare.c", {{"w[0], s->keys[i]);", "w[0], s->keys[i] + (w[0] == 7));"}});
  edit("other.c", {{"w[0], i)", "w[0], i + 1)"}, no_answer});
  ok("library other; library mine; sed 's/$/\\r/' mine.c > windows.c");
  const auto on = [&](const Worker& worker) {
    return "--plugin mine.c --insecure --workers " + worker.address;
  };
  for (const auto& [flags, words] : std::vector<std::pair<std::string, std::string>>{
           {"", "has not loaded the plug-in mine"},
           {"--plugin rare.c", "another version of the plug-in mine"},
           {"--plugin other.so", "computes it differently"}}) {
    const Worker worker = start_worker("--insecure " + flags);
    refused(encrypt + on(worker), 4, words);
    EXPECT_THAT(run("counterchain sweep --force --repeat 1 --sizes 1kB " + on(worker)).err,
                HasSubstr(words));
    EXPECT_FALSE(exists("out"));
  }
  for (const char* same : {"windows.c", "mine.so"}) {
    const Worker worker = start_worker(fmt::format("--insecure --plugin {}", same));
    ok(encrypt + on(worker) + "; counterchain decrypt $key --cipher speck out | cmp - plain");
    EXPECT_THAT(ok("counterchain status --insecure --workers " + worker.address),
                HasSubstr("plug-in mine"));
  }
}

TEST_F(Plugin, ItNeverSeals) {
  ok("counterchain keygen -o my.key; echo plugin = mine.c > config");
  const std::string seal =
      "counterchain encrypt -k my.key --allow-weak --cipher mine plain -o out ";
  refused(seal + "--plugin mine.c", 2, "never seals");
  refused(seal + "--config config", 2, "unknown cipher");
  refused("counterchain sweep --sealed --plugin mine.c", 2, "never seals");
  refused("counterchain encrypt $key --cipher mine --plugin mine.c plain --force -o mine.c", 2,
          "mine.c");
  EXPECT_EQ(read("mine.c"), speck_source);
}

TEST_F(Plugin, APaperNamesItsCipherAndNeverItsCode) {
  const std::string paper = R"("name": "own", "title": "Own",
    "studies": [{"cipher": "mine", "mode": "ctr", "nodes": 1, "size": 8}],
    "claims": [{"claim": "Six rounds do", "scheme": {"cipher": "mine:rounds=6", "mode": "ctr"}, "checks": "avalanche"}]})";
  write("paper.json", "{" + paper);
  write("with-code.json", R"({"plugin": "mine.c", )" + paper);
  EXPECT_THAT(ok("counterchain reproduce --quick --plugin mine.c paper.json -o run"),
              HasSubstr("refuted"));
  refused("counterchain report run", 2, "give --plugin FILE");
  EXPECT_THAT(ok("counterchain report --plugin mine.c run"), HasSubstr("refuted"));
  refused("counterchain reproduce --quick with-code.json", 2, "plugin");
}

TEST_F(Plugin, AMistakeIsNamed) {
  const auto named = [&](std::initializer_list<std::pair<std::string, std::string>> changes,
                         std::string_view words, const std::string& rounds = "") {
    edit("bad.c", changes);
    refused("counterchain encrypt $key plain -o out --plugin bad.c --cipher mine" + rounds, 2,
            words);
  };
  named({{"180d", "180e"}},
        "expected 180e575cdffe60786532787951985da6 and got 180d575cdffe60786532787951985da6\n");
  named({{"000102030405060708090a0b0c0d0e0f", "0f0e0d0c0b0a09080706050403020100"},
         {"206d616465206974206571756976616c", "6c617669757165207469206564616d20"},
         {"180d575cdffe60786532787951985da6", "a65d9851797832657860fedf5c570d18"}},
        "byte order is swapped, since it matches after reversing the bytes of the key, and the "
        "bytes of the block");
  named({{"000102030405060708090a0b0c0d0e0f", "07060504030201000f0e0d0c0b0a0908"}},
        "each 64-bit word of the key");
  named({{"0e0f\"", "0e\""}}, "the known answer's key has 15 bytes, and must have 16");
  named({{") - w[0]", ") + w[0]"}}, "`decrypt` does not undo `encrypt`");
  named({{"i = s->rounds", "i = 32"}}, "`decrypt` does not undo `encrypt`", ":rounds=9");
  named({{"n < count", "n < 1"}}, "many blocks at once");
  named({{"s->rounds = rounds", "s->rounds = 32"}}, "`rounds` is ignored", ":rounds=9");
  named({{"sizeof(struct state)", "8"}}, "past the 8 bytes of its `state_bytes`");
  named({{"s->rounds = rounds;", "__builtin_trap();"}}, "it crashed with SIG");
  named({{"uint64_t keys[32]; };", "uint64_t* keys; }; uint64_t all[32];"},
         {"s->rounds = rounds;", "s->rounds = rounds; s->keys = all;"}},
        "outside `state`");
  named({{"w[2];", "w[2]"}}, "it does not compile: " + directory / "bad.c:");
  named({{"16, 16, 32", "4, 16, 32"}}, "`block_bytes` is 4, and must be 8 or 16");
  named({{"  COUNTERCHAIN_PLUGIN_ABI", "99"}}, "`abi` is 99");
  named({{"\"mine\"", "\"AES256\""}}, "the name 'AES256' is taken");
  named({{"\"mine\"", "\"=a:b\""}}, "must be up to 32 letters");
  named({{"cipher = {", "other = {"}}, "does not define `counterchain_cipher`");
  named({{"const uint8_t* key, unsigned rounds", "unsigned rounds, const uint8_t* key"}},
        "incompatible pointer type");
  named({{"struct state {",
          "__attribute__((constructor)) void start(void) { __builtin_trap(); } struct state {"}},
        "while it was being loaded");
  edit("bad.c", {{"s->rounds = rounds", "s->rounds = 32"}});
  refused("counterchain audit --margin --plugin bad.c", 2, "cannot be climbed");
  edit("bad.c", {{"180d", "180e"}});
  refused("counterchain schemes --plugin bad.c", 2, "expected 180e");
  refused(encrypt + "--plugin missing.c", 2, "missing.c");
  refused(encrypt + "--plugin plain", 2, "neither a shared library");
  refused("PATH=/none $(which counterchain) schemes --plugin mine.c", 2, "install a C compiler");
  refused("counterchain encrypt $key plain -o out --plugin mine.c", 2, "add --cipher mine");
}

TEST_F(Plugin, OneBadCipherStopsNoOther) {
  edit("wrong.c", {{"\"mine\"", "\"wrong\""}, {"180d", "180e"}});
  edit("mine.c", {no_answer});
  write("broken.c", "nonsense");
  const std::string all = " --plugin broken.c --plugin wrong.c --plugin mine.c ";
  const Outcome listed = run("counterchain schemes" + all);
  EXPECT_EQ(listed.status, 0);
  EXPECT_THAT(listed.out, AllOf(HasSubstr("has no known answer"), HasSubstr("cannot be used")));
  EXPECT_THAT(listed.err,
              AllOf(HasSubstr("broken.c: it does not compile"), HasSubstr("expected 180e")));
  ok("echo plugin = broken.c > config; counterchain encrypt $key --config config --cipher speck "
     "plain -o speck");
  const Worker worker = start_worker("--insecure" + all);
  ok(encrypt + all + "--insecure --workers " + worker.address);
  EXPECT_THAT(ok("counterchain sweep --sizes 1kB --repeat 1 --local 1 2>&1" + all),
              AllOf(HasSubstr("skipped: wrong failed its self-test"), HasSubstr("mine cc")));
  EXPECT_THAT(ok("counterchain audit --margin --cipher wrong,mine:rounds=2" + all),
              HasSubstr("2 of 2 rounds"));
}

TEST_F(Plugin, AnAuditRunsEveryCheckButThatOfSealedFiles) {
  EXPECT_EQ(ok(R"sh(
    counterchain audit --plugin mine.c --mode ctr --sequences 0 -o one >&2
    jq -r '.[] | select(.name | test("^(avalanche|sealed)")) | .verdict' one/audit.json
    counterchain audit --plugin mine.c --cipher mine:rounds=2,des --sequences 0 -o two >&2
    jq -r '.[] | select(.name | test("^(avalanche|sealed)")) | .verdict' two/audit.json)sh"),
            "pass\nnot applicable\nfail\nnot applicable\npass\npass\n");
}

TEST_F(Plugin, NoOtherCipherRunsUnderItsName) {
  edit("built-in.c", {{"\"mine\"", "\"speck\""}});
  edit("second.c", {{"w[0], i)", "w[0], i + 1)"}, no_answer});
  write("config", "plugin = built-in.c\n");
  refused(encrypt + "--plugin mine.c --plugin second.c", 2, "the name 'mine' is taken");
  for (const char* flags : {"--plugin mine.c --plugin built-in.c", "--config config"}) {
    refused(fmt::format("counterchain encrypt $key --cipher speck plain -o out {}", flags), 2,
            "the name 'speck' is taken");
  }
  EXPECT_FALSE(exists("out"));
}

TEST_F(Plugin, ASweepIsNotResumedWithAnotherVersion) {
  const std::string sweep =
      "counterchain sweep --plugin mine.c --sizes 1kB --repeat 1 --nodes 1 --resume";
  ok(R"(mv mine.c 'the $#code.h'; echo '#include "the $#code.h"' > mine.c)");
  ok(sweep + "; echo '/* faster */' >> 'the $#code.h'");
  refused(sweep, 2, "its plug-in mine was");
  EXPECT_THAT(ok(sweep + " -o later; counterchain compare results later | xargs"),
              HasSubstr("The plug-in mine was source"));
}

}  // namespace
}  // namespace counterchain::test
