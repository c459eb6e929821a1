#include "tests/system/archives.hpp"

namespace counterchain::test {
namespace {

using testing::HasSubstr;
using testing::Not;

using Archives = WithTree;

TEST_F(Archives, AnAwkwardTreeComesBackOnEveryPlacement) {
  ok(fmt::format("'{}' odd", data_file("../system/awkward_tree.sh").string()));
  const Worker one = start_worker("--insecure --threads 1 --share .");
  const Worker two = start_worker("--insecure --threads 2 --share .");
  const std::string cluster = fmt::format("--insecure --workers {},{}", one.address, two.address);
  for (const std::string& placement :
       {std::string("--threads 3 --recheck"), std::string("--local 2 --segment-size 40000"),
        cluster, cluster + " --shared .", cluster + " --shared . --recheck"}) {
    const std::string reading = placement.substr(0, placement.find(" --segment"));
    const Outcome outcome = run(fmt::format(R"(set -e
      counterchain archive -k key odd -o box {0}; counterchain verify -qk key box {1}
      counterchain extract -k key box -o out {1}
      rsync -aniHAX --delete --modify-window=-1 odd/ out/; diff -r --no-dereference -x '*hole' odd out
      test $(du -sm out | cut -f1) -lt 12; test $(du -sm box | cut -f1) -lt 12
      chmod -R u+w out; rm -rf last; mv box last; rm -r out)",
                                            placement, reading));
    EXPECT_EQ(outcome.status, 0) << placement;
    EXPECT_EQ(outcome.out + outcome.err, "") << placement;
  }
  EXPECT_THAT(ok("mv last box; counterchain list -k key box"),
              testing::AllOf(HasSubstr(" new\\x0aline\n"), HasSubstr(" stray\\xff\\xfe\n"),
                             Not(HasSubstr("\x1b"))));
  EXPECT_THAT(ok("counterchain list -k key box --json | jq -r '.[].path_hex // empty'"),
              "7374726179fffe\n");
  EXPECT_EQ(
      ok("counterchain extract -k key box 'new\\x0aline' -o out; cat out/*; chmod -R u+w odd"),
      "new\nline");
}

TEST_F(Archives, APathMayBeLongerThanTheSystemTakes) {
  const std::string descend = "for _ in {1..30}; do mkdir -p $name; cd $name; done; ";
  const std::string name = "name=$(printf 'd%.0s' {1..200}); ";
  ok(name + "cd tree; " + descend + "echo deep > file");
  const Worker worker = start_worker("--insecure --share .");
  const Outcome outcome = run(
      "counterchain archive tree -o box -k key --shared . --insecure --workers " + worker.address);
  EXPECT_EQ(outcome.err, "");
  EXPECT_EQ(ok(extract + "; " + name + "(cd out; " + descend + "cat file); rm -r out tree"),
            "deep\n");
}

TEST_F(Archives, ALoneFileKeepsItsName) {
  ok("ln -s tree/big image; counterchain archive -k key image -o box; " + extract);
  EXPECT_EQ(ok("cmp out/image tree/big; ls -A out"), "image\n");
}

TEST_F(Archives, ItselfAndSpecialFilesAreLeftOut) {
  const Outcome outcome =
      run("mkfifo tree/pipe; counterchain archive -k key tree -o tree/box; mv tree/box .");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("skipping tree/pipe"));
  EXPECT_EQ(listing(), "big docs docs/a docs/old docs/old/b note");
}

TEST_F(Archives, WhatIsNotAnArchiveIsNeverReplaced) {
  refused("counterchain archive -k key tree/docs -o tree --force", 2, "lies inside");
  refused("counterchain archive -k key tree/docs/old -o tree/note --force", 2, "is not an archive");
  refused("mkdir mine; echo 1 > mine/index; counterchain archive -k key tree -o mine --force", 2,
          "is not an archive");
  refused(
      "rm mine/*; mkdir mine/packs; echo 1 > mine/packs/$(printf %032d 1); counterchain archive -k "
      "key tree -o mine --force",
      2, "is not an archive");
  refused("counterchain verify -k key tree", 3, "not an archive");
  refused("mkdir -p bare/lost+found; counterchain archive -k key bare -o box --update --delete", 2,
          "is empty");
  refused("counterchain archive -k key tree", 2, "-o");
  refused("counterchain archive -k key missing -o box", 3, "No such file");
  refused("counterchain encrypt -k key tree -o sealed", 3, "counterchain archive");
  refused(archive + " --delete", 2, "--update");
  EXPECT_FALSE(exists("box"));
  refused(archive + "; " + archive, 2, "--update");
}

TEST_F(Archives, AnUpdateReadsOnlyWhatHasChanged) {
  EXPECT_EQ(field_after("later " + update, "files"), "4");
  const std::string before = ok("sha256sum box/packs/*");
  EXPECT_EQ(field_after("later " + update, "bytes_read"), "0");
  EXPECT_EQ(ok("sha256sum box/packs/*"), before);
  // Only its ctime shows this.
  ok("cp -p tree/note was; printf other > tree/note; touch -r was tree/note");
  EXPECT_EQ(field_after("later " + update, "bytes_read"), "5");
  EXPECT_EQ(ok("jq .files_unchanged stats"), "3\n");
  expect_whole();
}

TEST_F(Archives, OnlyDeleteDropsAndItSparesWhatIsExcludedOrUnreadable) {
  ok(archive + "; rm tree/note tree/docs/a; " + update);
  EXPECT_EQ(listing(), "big docs docs/a docs/old docs/old/b note");
  refused("chmod 0 tree/docs/old; " + without_privilege(update + " --delete --exclude 'n*'"), 3,
          "tree/docs/old");
  EXPECT_EQ(listing(), "big docs docs/old docs/old/b note");
  ok("chmod 700 tree/docs/old; rm -r tree/docs; " + update + " --delete --exclude docs/old/b");
  EXPECT_EQ(listing(), "big docs docs/old docs/old/b");
  ok(update + " --delete");
  expect_whole();
  refused("rm tree/big; " + update + " --delete", 2, "is empty");
  EXPECT_EQ(listing(), "big");
}

TEST_F(Archives, TypesAndLinksMayChange) {
  ok(archive +
     "; rm -r tree/docs/old tree/note; echo 1 > tree/docs/old; mkdir tree/note; "
     "ln tree/big tree/note/twin");
  refused(update, 3, "was a directory");
  ok(update + " --delete");
  expect_whole();
  EXPECT_EQ(field_after("mv tree/note tree/moved; " + update + " --delete", "bytes"), "0");
  expect_whole();
  ok("rm tree/moved/twin; cp -p tree/big tree/moved/twin; " + update);
  expect_whole();
}

TEST_F(Archives, AFreshStartKeepsTheEarlierVersionOfAFileThatItCannotRead) {
  ok(archive + "; chmod 0 tree/note");
  for (int night = 0; night < 2; ++night) {
    refused(without_privilege(archive + " --force"), 3, "tree/note: Permission denied");
    EXPECT_EQ(ok("$prune --keep-last 1; $extract --force; cat out/note"), "first");
  }
  EXPECT_GT(new_bytes_of("chmod 644 tree/note; later $archive --force"), 6 * mebibyte);
  expect_whole();
}

TEST_F(Archives, AFileThatIsEmptiedAsItIsLookedAtIsNotTakenForAHole) {
  ok("truncate -s 1M tree/docs/old/b; " + archive + "; on emptied " + update +
     " --exclude big; test ! -s tree/docs/old/b");
  expect_whole();
}

TEST_F(Archives, SwappedDirectoriesAreReadAgain) {
  ok(R"sh(mkdir tree/x tree/y
    for _ in {1..1000}; do
      rm -f tree/?/f; echo x > tree/x/f; echo y > tree/y/f
      [[ $(stat -c %y%z tree/x/f) != "$(stat -c %y%z tree/y/f)" ]] || break
    done)sh");
  ok("later $archive; mv tree/x tree/z; mv tree/y tree/x; mv tree/z tree/y");
  EXPECT_EQ(field_after("later $update", "bytes_read"), "4");
  expect_whole();
}

TEST_F(Archives, ASourceIsToldFromATwinWithTheSameSizesAndTimes) {
  ok(R"sh(mkdir x y; head -c 24M /dev/urandom > x/f; head -c 24M /dev/urandom > y/f
    for _ in {1..1000}; do
      touch x y x/f y/f
      [[ $(stat -c %y%z x x/f) != "$(stat -c %y%z y y/f)" ]] || break
    done)sh");
  const auto store = [](const char* twin, const char* file) {
    return fmt::format("later counterchain archive {}{} -o box -k key --threads 1", twin, file);
  };
  const auto on_full_disk = [](std::string command) {
    return command.insert(command.find("counterchain"), "on full ");
  };
  const std::string expect_twin = "; " + extract + "; cmp y/f out/f; rm -r out";
  for (const char* file : {"", "/f"}) {
    ok("rm -rf box; " + store("x", file) + "; " + store("y", file) + " --update" + expect_twin);
    EXPECT_EQ(field_after(store("y", file) + " --update", "bytes_read"), "0");

    const std::string interrupted = "rm -r box; ODD_COUNT=40 " + on_full_disk(store("x", file));
    refused(interrupted, 3, "No space left");
    EXPECT_LT(std::stoull(field_after(store("x", file), "bytes_read")), 24 * mebibyte);
    refused(interrupted, 3, "No space left");
    ok(store("y", file) + expect_twin);
  }
  const std::string afresh = "rm -r box; " + store("x", "") + "; ";
  ok(afresh + store("y", "/f") + " --update" + expect_twin);
  ok(afresh + store("y", "") + " --update --exclude f; " + store("y", "") + " --update" +
     expect_twin);

  const std::string beside_others = store("y", "/f") + " --update";
  refused("rm -r box; " + archive + "; ODD_COUNT=40 " + on_full_disk(beside_others), 3,
          "No space left");
  EXPECT_LT(new_bytes_of(beside_others), 24 * mebibyte);
}

TEST_F(Archives, ExtractIgnoresInheritedAclsAndCanRefillWhatItMadeReadOnly) {
  ok("chmod 555 tree tree/docs; " + archive + "; setfacl -d -m u:1234:rwx .");
  for (const char* flags : {"", " --force", " --force docs/a"}) {
    EXPECT_EQ(ok(without_privilege(extract + flags) + "; rsync -anciHAO tree/ out/"), "");
  }
  ok("chmod -R u+w tree out");
}

TEST_F(Archives, ANameThatCouldBeTwoMembersIsRefused) {
  ok(R"(echo 1 > tree/$'a\nb'; echo 2 > 'tree/a\x0ab'; )" + archive);
  refused(extract + R"( 'a\x0ab')", 2, "double each backslash");
  EXPECT_EQ(ok(extract + R"( 'a\\x0ab'; cat out/*)"), "2\n");
}

TEST_F(Archives, AMemberNeedsOnlyTheIndexAndItsOwnSegments) {
  ok("rm tree/big; head -c 1M /dev/urandom > tree/docs/large; " + archive + " --segment-size 4KiB");
  flip_byte(pack_of("note"), 500'000);
  EXPECT_EQ(ok(extract + " ./note docs/old/; find out -type f | sort; cmp out/note tree/note"),
            "out/docs/old/b\nout/note\n");
  refused(extract + " tree/note", 2, "has no 'tree/note'");
}

TEST_F(Archives, ExtractReplacesNothingWithoutForceAndFollowsNoLink) {
  ok(archive + "; mkdir out elsewhere; echo mine > out/note");
  refused(extract, 2, "out/note already exists");
  EXPECT_EQ(ok("ls -A out; cat out/note"), "note\nmine\n");
  refused("rm out/note; ln -s ../elsewhere out/docs; " + extract, 2, "out/docs already exists");
  ok("ln -s ../elsewhere/note out/note; mkdir out/big; " + extract + " --force");
  EXPECT_EQ(ok("rsync -anciHAX tree/ out/; ls -A elsewhere"), "");
  refused("cp key out/note; counterchain extract box -o out -k out/note --force", 3,
          "left as it is");
  EXPECT_EQ(read("out/note"), read("key"));
}

TEST_F(Archives, VerifyTakesSeveralInputs) {
  ok(archive + "; counterchain encrypt -k key tree/big -o sealed");
  flip_byte("sealed", 2000);
  const Outcome outcome =
      run("counterchain verify -k <(cat key) --json --local 1 sealed gone box > lines");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(ok("jq -c '[.name, .intact]' lines"),
            "[\"sealed\",false]\n[\"gone\",false]\n[\"box\",true]\n");
}

TEST_F(Archives, OnlyACommandWithInputsKeepsStdinFromItsConfig) {
  refused("echo | counterchain verify -k key --config - sealed -", 2, "both stdin");
  refused("echo | counterchain reproduce --config - --local 0", 2, "--local");
}

TEST_F(Archives, ALogGetsFilesAndBytes) {
  EXPECT_THAT(run(archive + " --progress").err,
              testing::ContainsRegex("100%  4/4 files  6.1 MiB .* left"));
}

TEST_F(Archives, WhatAWorkerCannotReadIsDoneHere) {
  const Worker worker = start_worker("--insecure --share .", "127.0.0.1:0", "scratched");
  const std::string shared = " -k key --shared . --insecure --workers " + worker.address;
  EXPECT_THAT(run("counterchain archive tree -o box" + shared).err, HasSubstr("doing here"));
  EXPECT_EQ(run("counterchain verify box" + shared).status, 0);
  expect_whole();
  EXPECT_EQ(
      ok("umask 77; counterchain archive tree -o own" + shared + "; stat -c %a own own/packs"),
      "710\n710\n");
  refused("counterchain archive /usr -o other" + shared, 2, "must be under");
}

TEST_F(Archives, AnObjectStoreHoldsOne) {
  ok("on object " + archive + "; echo second > tree/note; on object " + update);
  ok("rm tree/docs/old/b; on object $update --delete; on object $prune --keep-last 1");
  expect_whole();
  refused("on forgetful " + archive + " --force", 3, "has kept 0 bytes");
}

// Over a pipe, so it needs no server and no network.
TEST_F(Archives, RcloneAndSshfsMountsHoldOne) {
  if (run("hash rclone sshfs socat && unshare -m true && test -w /dev/fuse").status != 0) {
    GTEST_SKIP() << "this needs rclone, sshfs, socat and root";
  }
  for (const char* mounting : {"rclone mount --config /dev/null store mount",
                               "socat EXEC:/usr/lib/openssh/sftp-server \"EXEC:sshfs -f -o passive "
                               "\\:$PWD/store mount\""}) {
    write("script", fmt::format(R"(
      mkdir store mount; {} & daemon=$!
      until mountpoint -q mount; do kill -0 $daemon; sleep 0.05; done
      trap 'umount mount; wait' EXIT
      counterchain archive -k key tree -o mount/box; date +%N > tree/note
      counterchain archive -k key tree -o mount/box --update
      counterchain prune -k key mount/box --snapshot latest~1
      counterchain rekey -k key --new-key key mount/box; counterchain verify -k key mount/box)",
                                mounting));
    ok("unshare -m bash -e script; mv store/box .; rmdir store mount");
    expect_whole();
    ok("rm -r box");
  }
}

}  // namespace
}  // namespace counterchain::test
