#include <fcntl.h>

#include "coordinator/archive/archive.hpp"
#include "coordinator/engine/engine.hpp"
#include "tests/unit/archive/fixture.hpp"

namespace counterchain::test {
namespace {

class Restoring : public WithBox {
 protected:
  Restoring() {
    for (const char* path : {"d/e/deep", "d/file", "d.txt"}) {
      put(source / path, path);
    }
    fs::create_hard_link(source / "d/file", source / "linked");
    fs::create_symlink("d/missing", source / "symlink");
    fs::permissions(source / "d", fs::perms(0750));
    engine.archive(source, box, keys);
  }

  Strings restored() const {
    Strings paths;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(out)) {
      paths.push_back(entry.path().lexically_relative(out));
    }
    std::ranges::sort(paths, comes_before);
    return paths;
  }

  Strings failures_when_forced() {
    Strings paths;
    try {
      engine.extract(box, out, keys, {.force = true});
    } catch (const IncompleteError& error) {
      std::ranges::transform(error.report().failures, std::back_inserter(paths),
                             &Report::FileFailure::path);
    }
    return paths;
  }

  Engine engine{{.placement = {.threads = 2}}};
  Keys keys{.loaded = access.credentials.keys};
  fs::path out = scratch / "out";
};

TEST_F(Restoring, LinksModesAndTimesComeBack) {
  EXPECT_EQ(engine.extract(box, out, keys).files, 5);
  EXPECT_THAT(restored(),
              ElementsAre("d", "d/e", "d/e/deep", "d/file", "d.txt", "linked", "symlink"));
  EXPECT_TRUE(fs::equivalent(out / "d/file", out / "linked"));
  EXPECT_EQ(text_in(out / "linked"), "d/file");
  EXPECT_EQ(fs::read_symlink(out / "symlink"), "d/missing");
  for (const char* path : {"", "d", "d/e", "d/e/deep"}) {
    EXPECT_EQ(fs::status(out / path).permissions(), fs::status(source / path).permissions());
    EXPECT_TRUE(fs::last_write_time(out / path) == fs::last_write_time(source / path)) << path;
  }
}

TEST_F(Restoring, AMemberBringsAllInItAndTheWayToIt) {
  engine.extract(box, out, keys, {.members = {"d/e", "linked"}});
  EXPECT_THAT(restored(), ElementsAre("d", "d/e", "d/e/deep", "linked"));
  EXPECT_EQ(text_in(out / "linked"), "d/file");
}

TEST_F(Restoring, WhatIsInTheWayStaysUnlessForcedAndIsNeverFollowed) {
  put(out / "d.txt", "mine");
  fs::create_directory(scratch / "elsewhere");
  fs::create_directory_symlink(scratch / "elsewhere", out / "d");
  EXPECT_THAT(refusal_of(Failure::usage, [&] { engine.extract(box, out, keys); }),
              HasSubstr("use <force>"));
  EXPECT_THAT(restored(), ElementsAre("d", "d.txt"));
  EXPECT_THAT(failures_when_forced(), IsEmpty());
  EXPECT_EQ(text_in(out / "d.txt"), "d.txt");
  EXPECT_EQ(text_in(out / "d/e/deep"), "d/e/deep");
  EXPECT_TRUE(fs::is_empty(scratch / "elsewhere"));
}

TEST_F(Restoring, NotEvenForceReplacesTheArchiveOrAFullDirectory) {
  put(out / "d.txt/mine", "mine");
  fs::rename(box, out / "d");
  box = out / "d";
  EXPECT_THAT(failures_when_forced(), ElementsAre("d", "d.txt"));
  EXPECT_THAT(sorted_names_in(box), ElementsAre("keys", "packs", "snapshots"));
  EXPECT_THAT(sorted_names_in(out), ElementsAre("d", "d.txt", "linked", "symlink"));
  EXPECT_EQ(text_in(out / "d.txt/mine"), "mine");
}

TEST_F(Restoring, ADirectoryThatCannotBeMadeFailsOnceForAllInIt) {
  // No file system takes such a name, so only an index can have it.
  const std::string name(5000, 'x');
  Index index = OpenArchive(box, latest_snapshot, access, caller).index;
  index.id = index.id.next();
  index.entries.insert(
      index.entries.end(),
      {{name, S_IFDIR | 0700}, {name + "/file", S_IFREG | 0600}, {"z", S_IFREG | 0600}});
  add_snapshot(index, access.credentials);
  // Into a new directory, and into one that is there.
  for (int round = 0; round < 2; ++round) {
    EXPECT_THAT(failures_when_forced(), ElementsAre(name));
    EXPECT_TRUE(fs::remove(out / "z"));
  }
}

TEST_F(Restoring, ADirectoryThatWasThereOnlyLosesRightsAndOnlyIfAllInItIsRestored) {
  put(out / "d/e/mine", "");
  fs::permissions(out / "d", fs::perms(0705));
  fs::permissions(out / "d/e", fs::perms(0777));
  engine.extract(box, out, keys);
  EXPECT_EQ(fs::status(out / "d").permissions(), fs::perms(0700));
  EXPECT_EQ(fs::status(out / "d/e").permissions(), fs::perms(0777));
}

TEST_F(Restoring, APackIsRewrittenOnTheEnginesKernel) {
  fs::remove_all(source / "d");
  engine.archive(source, box, keys, {.update = true, .delete_missing = true});
  Engine scalar({.placement = {.threads = 1}, .kernel = std::string(scalar_kernel)});
  EXPECT_EQ(scalar.prune(box, keys, {.keep_last = 1}).bytes, 5 + 6) << "the two that are left";
  engine.extract(box, out, keys);
  EXPECT_EQ(text_in(out / "d.txt"), "d.txt");
  EXPECT_EQ(text_in(out / "linked"), "d/file");
}

TEST_F(Restoring, WhatAnotherRunHasStagedGoesAfterAWeek) {
  const fs::path left = out / temporary_file_name();
  put(left / temporary_file_name("0"), "plaintext");
  put(left / temporary_file_name("entry-1") / "deep", "plaintext");
  for (const int days : {6, 8}) {
    fs::last_write_time(left, fs::file_time_type::clock::now() - std::chrono::days(days));
    engine.extract(box, out, keys, {.members = {"d.txt"}, .force = true});
    EXPECT_EQ(fs::exists(left), days == 6);
  }
  EXPECT_THAT(restored(), ElementsAre("d.txt"));
}

TEST_F(Restoring, AnOldDirectoryThatOnlyHasSuchANameKeepsItsFiles) {
  const fs::path mine = out / temporary_file_name();
  put(mine / "sub/file", "mine");
  fs::last_write_time(mine, fs::file_time_type::clock::now() - std::chrono::days(30));
  engine.extract(box, out, keys);
  EXPECT_EQ(text_in(mine / "sub/file"), "mine");
}

TEST_F(Restoring, SetIdBitsNeedTrustAndTheirLossIsToldOnce) {
  Index index = OpenArchive(box, latest_snapshot, access, caller).index;
  index.id = index.id.next();
  entry_in(index, "d.txt").mode = entry_in(index, "d/e/deep").mode = S_IFREG | 04700;
  add_snapshot(index, {.recipients = {keys.loaded[0].public_key()}});
  Engine telling({.notify = caller.on_notice});
  for (const bool is_trusted : {true, false}) {
    fs::remove_all(out);
    keys.trust_archive = is_trusted;
    telling.extract(box, out, keys, {.snapshot = index.id.text()});
    EXPECT_EQ(fs::status(out / "d.txt").permissions(), fs::perms(is_trusted ? 04700 : 0700));
  }
  EXPECT_THAT(notices, ElementsAre(testing::EndsWith("add --trust-archive (and 1 more like it)")));
}

}  // namespace
}  // namespace counterchain::test
