#include <unistd.h>

#include "tests/system/archives.hpp"

namespace counterchain::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class NothingLeaks : public WithTree {
 protected:
  // The files that are stored with those flags.
  std::string stored_with(const std::string& flags) const {
    return ok(
        "counterchain archive -k key -o box --force " + flags +
        R"(; counterchain list -k key box --json | jq -j '[.[] | select(.type == "file").path] | join(" ")')");
  }
};

TEST_F(NothingLeaks, ADirectoryThatWasThereIsNeverOpenedFurther) {
  ok("chmod 755 tree; chmod 700 tree/docs; chmod 750 tree/docs/old; " + archive);
  const std::string modes = "; stat -c %a out out/docs out/docs/old | xargs";
  for (const std::string flags : {"", " --force"}) {
    EXPECT_EQ(ok(fmt::format("rm -rf out; mkdir -m 700 out; mkdir -m 775 out/docs; {}{}{}", extract,
                             flags, modes)),
              "700 700 750\n");
  }
  EXPECT_EQ(ok("chmod 1777 out out/docs; touch out/theirs out/docs/theirs; " + extract +
               " --force" + modes),
            "1777 1777 750\n");
  EXPECT_EQ(ok("rm -r out; mkdir -m 750 out; setfacl -m u:1234:rx tree; " + update + "; " +
               extract + "; getfacl -s out"),
            "");
}

TEST_F(NothingLeaks, AGroupOrAclThatIsLostGivesItsRightsToNobody) {
  if (geteuid() != 0 || run("unshare -m true").status != 0) {
    GTEST_SKIP() << "this needs root";
  }
  ok(R"(rm -r tree/*; cd tree; touch acl both denied group shut; chmod 600 acl; chmod 644 denied
        chmod 2750 group; chmod 640 both; chmod 604 shut; chgrp 4321 both group shut; chmod g+s group
        setfacl -m u:1234:rw acl both; setfacl -m u:1234:- denied; cd ..; )" +
     archive);
  ok("setpriv --clear-groups --bounding-set -chown " + extract);
  EXPECT_EQ(ok("stat -c %a out/group out/shut; getfacl -cn out/both | xargs"),
            "700\n600\nuser::rw- user:1234:rw- group::--- mask::rw- other::---\n");
  write("script", "rm -r out/*; mount -t ramfs none out; " + extract +
                      "; stat -c %a out/{acl,both,denied} | xargs");
  EXPECT_EQ(ok("unshare -m bash -e script"), "600 640 600\n");

  const std::string sealed = "counterchain encrypt -k key tree/acl -o sealed --force; ";
  EXPECT_EQ(
      ok(sealed + "chmod 600 sealed; setfacl -m u:1234:r sealed; " + sealed + "stat -c %a sealed"),
      "600\n");
  EXPECT_EQ(ok("chgrp 4321 sealed; chmod 640 sealed; setpriv --clear-groups --bounding-set -chown "
               "counterchain rekey -k key --new-key key sealed; stat -c %a sealed"),
            "600\n");
}

TEST_F(NothingLeaks, APublicKeyAloneMakesNoPrivilegedProgram) {
  if (run("chmod 6755 tree/note; setfattr -n security.capability -v "
          "0x0100000200040000000000000000000000000000 tree/big")
          .status != 0) {
    GTEST_SKIP() << "this needs root";
  }
  const std::string rights =
      "; stat -c %a out/note; getfattr -m capability out/big | wc -l; rm -r out";
  EXPECT_EQ(ok(archive + " -r key.pub; " + extract + rights), "6755\n3\n");
  const Outcome outcome =
      run("counterchain archive tree -o box -r key.pub --force; $extract --snapshot $(latest)" +
          rights);
  EXPECT_EQ(outcome.out, "755\n0\n");
  EXPECT_THAT(outcome.err, HasSubstr("--trust-archive"));
  EXPECT_EQ(ok(extract + " --trust-archive" + rights), "6755\n3\n");
  EXPECT_EQ(ok("$extract --snapshot $(ids | sed -n 1p)" + rights), "6755\n3\n");
}

TEST_F(NothingLeaks, ExcludesAddToThoseOfConfigFiles) {
  prelude += "\nexport XDG_CONFIG_HOME=$PWD\n";
  ok(R"sh(
    mkdir counterchain few; touch few/{a,b,c,d,e,kept}; echo d > one; echo e > two
    printf 'exclude = a\nexclude-from = one\n' > counterchain/config; echo 'exclude = b' > config)sh");
  EXPECT_EQ(stored_with("few --config config --exclude c --exclude-from two"), "kept");
  EXPECT_EQ(stored_with("few --config config --exclude '!a'"), "a c e kept");
}

TEST_F(NothingLeaks, ExcludesFollowTheRulesOfGitignore) {
  ok("rm -r tree/*; cd tree; mkdir -p a/b/build build; touch .env a/.env a/build a/b/.env "
     "a/b/build/o build/o keep.log x.log");
  const std::pair<const char*, const char*> cases[] = {
      {"'**/.env' --exclude '*.log'", "a/b/build/o a/build build/o"},
      {"build/ --exclude .env", "a/build keep.log x.log"},
      {"'a/**/build' --exclude '*.log' --exclude '!keep.log'",
       ".env a/.env a/b/.env build/o keep.log"},
      {"'a/**' --exclude '!a/.env' --exclude /build", ".env a/.env keep.log x.log"},
      {"'*/.env' --exclude '*[dg]'", ".env a/b/.env"},
      {"${PWD#/}/tree/a --exclude /build --exclude '*.log '", ".env"},
      {"$PWD/tree/a --exclude tree/build/ --exclude './tree/*.log'", ".env"}};
  for (const auto& [patterns, files] : cases) {
    EXPECT_EQ(stored_with(std::string("tree --exclude ") + patterns), files) << patterns;
  }
  EXPECT_EQ(stored_with("$PWD/tree --exclude tree/a --exclude '*.*'"), "build/o");
}

TEST_F(NothingLeaks, AFileOfExcludesMayComeFromWindows) {
  ok("rm -r tree/*; touch tree/{a.log,keep.log,last,other,'#note'}");
  write("patterns", "\xef\xbb\xbf*.log\r\n\r\n#note\r\nlast");
  EXPECT_EQ(stored_with("tree --exclude '!keep.log' --exclude-from patterns"),
            "#note keep.log other");
  refused(update + " --exclude-from missing", 2, "No such file");
  EXPECT_EQ(ok("ids | wc -l"), "1\n");
}

TEST_F(NothingLeaks, AnExcludeThatCouldMeanTwoPlacesOrNoneIsRefused) {
  ok("rm -r tree/*; mkdir tree/tree; touch tree/{x,tree/x,tree/y}");
  refused(archive + " --exclude tree/x", 2, R"(write '/x' for the first, or '/\tree/x')");
  EXPECT_EQ(stored_with(R"(tree --exclude '/\tree/x')"), "tree/y x");
  refused(archive + " --force --exclude '**/tree/**'", 2, R"(or '/**/\tree/**')");
  EXPECT_EQ(stored_with(R"(tree --exclude '/**/\tree/**')"), "x");
  EXPECT_EQ(stored_with("tree --exclude tree/y"), "tree/x x");
  refused(update + " --exclude '~/tree/x'", 2, "can match nothing");
  refused(update + " --exclude ../x", 2, "can match nothing");
}

TEST_F(NothingLeaks, APassphraseOfSeveralLinesSealsNothing) {
  write("lines", "-----BEGIN SECRET-----\nc2VjcmV0\n-----END SECRET-----\n");
  refused("counterchain encrypt --passphrase-file lines tree/note -o sealed", 2, "several lines");
  EXPECT_EQ(ok("counterchain encrypt --passphrase-file <(head -n 1 lines) tree/note | counterchain "
               "decrypt --passphrase-file lines"),
            "first");
}

TEST_F(NothingLeaks, AConfiguredKeyJoinsNoOtherKindUnasked) {
  ok("counterchain keygen -o team; echo recipient = team.pub > config");
  const std::string seal = "counterchain encrypt tree/note --config config -k key";
  refused(seal, 2, "--no-configured-keys");
  refused(archive + " --config config", 2, "give --recipient as well");
  const std::string kinds = " > sealed; counterchain inspect sealed --json | jq -j '.slots[].kind'";
  EXPECT_EQ(ok(seal + " --no-configured-keys" + kinds), "key");
  EXPECT_EQ(ok(seal + " -r team.pub" + kinds), "keyrecipient");
  EXPECT_EQ(ok("echo key = key >> config; counterchain encrypt tree/note --config config" + kinds),
            "keyrecipient");
}

TEST_F(NothingLeaks, NoNameReachesTheTerminalWithItsEscapes) {
  const Outcome outcome = run(R"(good=$'a\e[2K\r\nb'; bad=$good.cut
    counterchain keygen -o "$good.key"; counterchain encrypt -k key tree/big -o "$good"
    head -c 2000000 "$good" > "$bad"; counterchain verify -k key "$good" "$bad" "$good.gone"
    counterchain archive -v -k key tree -o "$good.box"; counterchain encrypt -k "$bad" < /dev/null)");
  EXPECT_THAT(outcome.out, HasSubstr(R"(damage: a\x1b[2K\x0d\x0ab.cut: )"));
  EXPECT_THAT(outcome.err, HasSubstr(R"(a\x1b[2K\x0d\x0ab is intact)"));
  EXPECT_THAT(outcome.out + outcome.err, Not(testing::ContainsRegex("[\x1b\r]")));
}

}  // namespace
}  // namespace counterchain::test
