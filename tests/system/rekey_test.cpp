#include <fmt/core.h>

#include "tests/system/program.hpp"

namespace counterchain::test {
namespace {

using testing::HasSubstr;

class Rekey : public Program {
 protected:
  Rekey() {
    write_random("plain", 3'000'000);
    ok(R"(for name in old new third; do counterchain keygen -o $name; done
          counterchain encrypt -k old plain -o sealed; cp sealed before)");
  }
};

TEST_F(Rekey, OnlyTheNewKeysOpenTheFileOnEveryPlacement) {
  const Worker worker = start_worker("--insecure");
  for (const std::string& placement :
       {std::string(), std::string("--local 2"), "--insecure --workers " + worker.address}) {
    ok(fmt::format(R"(cp before sealed
      counterchain rekey -k old --new-key new --new-recipient third.pub sealed {}
      for key in new third; do counterchain decrypt -k $key sealed | cmp - plain; done)",
                   placement));
    refused("counterchain verify -k old sealed", 5, "wrong key");
  }
}

TEST_F(Rekey, AConfiguredKeyDoesNotOutliveItsRevocation) {
  write("config", "new-recipient = old.pub\noutput = elsewhere\n");
  ok("counterchain rekey --config config -k old --new-key new sealed");
  refused("counterchain verify -k old sealed", 5, "wrong key");
}

TEST_F(Rekey, ItKeepsTheModeAndFollowsALink) {
  EXPECT_EQ(ok(R"(chmod 664 sealed; ln -s sealed link; umask 077
                  counterchain rekey -k old --new-key new link; test -L link; stat -c %a sealed
                  chmod 600 sealed; umask 022
                  counterchain rekey -k new --new-key old sealed -o copy; stat -c %a copy)"),
            "664\n600\n");
  EXPECT_THAT(run("ln sealed other; counterchain rekey -q -k new --new-key old sealed").err,
              HasSubstr("other hard links"));
}

TEST_F(Rekey, WithAnOutputOrInAPipeTheInputStays) {
  ok(R"(echo words > passphrase
        counterchain rekey -k old --new-passphrase-file passphrase sealed -o out; cmp sealed before
        cat out | counterchain rekey --passphrase-file passphrase --new-key new -o - |
          counterchain decrypt -k new | cmp - plain)");
  refused("counterchain rekey -k old --new-key new sealed -o out", 2, "already exists");
  refused("counterchain rekey -k old --new-key new sealed -o new --force", 2, "--new-key new");
  refused("counterchain rekey -k old --new-key new sealed -o - >> sealed", 2, "the input");
}

TEST_F(Rekey, AnyFailureLeavesTheInputAsItWas) {
  const std::string rekey = "counterchain rekey --new-key new sealed ";
  const std::vector<std::string> names = directory.names();
  refused(rekey + "-k third", 5, "wrong key");
  refused("counterchain rekey -k old sealed", 2, "--new-key");
  refused("ulimit -f 1000; " + rekey + "-k old", 3, "cannot write");
  refused("on scratched " + rekey + "-k old", 3, "cannot read");
  refused("counterchain rekey -k old --new-key new < sealed", 2, "-o");
  refused("counterchain rekey -k old --new-key new <(cat sealed)", 2, "not a regular file");
  ok("cmp sealed before; printf 'not what was sealed' | dd of=sealed bs=1 seek=1500000 "
     "conv=notrunc; cp sealed before");
  for (const char* placement : {"--threads 2", "--local 2"}) {
    refused(rekey + "-k old " + placement, 1, "segment 1 ");
  }
  refused("head -c 1200000 sealed | counterchain rekey -k old --new-key new -o out", 1,
          "cut short");
  ok("cmp sealed before");
  EXPECT_EQ(directory.names(), names);
}

TEST_F(Rekey, AFileFromAStrangerCanBeKeptFromGettingAKeySlot) {
  ok("counterchain encrypt -r old.pub plain -o anyones");
  refused("counterchain rekey -k old --no-recipient-slots --new-key new anyones", 5, "recipient");
}

TEST_F(Rekey, ItWritesNothingButTheNewFile) {
  EXPECT_EQ(ok(R"(on logged counterchain rekey -k old --new-key new sealed
                  awk '{ sum += $2 } END { print sum }' writes-*)"),
            ok("stat -c %s sealed"));
}

using SealedKey = Rekey;

TEST_F(SealedKey, ItOpensWithItsPassphraseAndAddsNoSlot) {
  ok(R"sh(echo words > passphrase; counterchain encrypt --passphrase-file passphrase old -o locked
        counterchain decrypt -k locked --key-passphrase-file passphrase sealed | cmp - plain
        counterchain encrypt -k <(cat locked) --key-passphrase-file passphrase plain -o again
        test "$(counterchain inspect again | grep -c ^slot)" = 1
        counterchain verify -k old again)sh");
  const std::string verify = "counterchain verify sealed --key-passphrase-file ";
  refused("counterchain verify -k locked sealed", 2, "--ask-key-passphrase");
  refused(verify + "<(echo other) -k locked", 5, "wrong passphrase for the key file locked");
  refused(verify + "passphrase -k <(head -c -1 locked)", 2, "cannot use the key file");
  refused(verify + "passphrase -k <(counterchain encrypt -k new old)", 2, "no passphrase");
}

TEST_F(SealedKey, KeygenMakesOneAndRekeyChangesItsPassphrase) {
  ok(R"sh(echo first > first; echo second > second
        counterchain keygen --key-passphrase-file first -o locked
        test "$(grep -c counterchain-secret locked)" = 0
        counterchain encrypt -r locked.pub plain -o again
        counterchain rekey --passphrase-file first --new-passphrase-file second locked
        test "$(stat -c %a locked)" = 600
        counterchain decrypt -k locked --key-passphrase-file second again | cmp - plain)sh");
  refused("counterchain keygen --node --key-passphrase-file first -o node", 2, "node key");
}

}  // namespace
}  // namespace counterchain::test
