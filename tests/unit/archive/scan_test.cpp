#include <sys/stat.h>

#include "tests/unit/archive/with_source.hpp"

namespace counterchain::test {
namespace {

class Scanning : public WithSource {
 protected:
  Scanning() {
    for (const char* path : {"d/e/deep", "d/file", "d.txt", "z"}) {
      put(source / path, path);
    }
    update();
  }

  void change_extras(std::string_view path, const std::function<void(Extras&)>& change) {
    const auto extras = std::make_shared<Extras>(entry_in(last, path).more());
    change(*extras);
    entry_in(last, path).extras = extras;
  }

  std::uint32_t link_of(std::string_view path) { return entry_in(last, path).link; }

  const Strings all{"", "d", "d/e", "d/e/deep", "d/file", "d.txt", "z"};
  const ScanRules deleting{.drops_missing = true};
};

TEST_F(Scanning, OnlyWhatHasChangedIsRead) {
  EXPECT_EQ(paths_of(last.entries), all);
  look();
  EXPECT_THAT(to_read(), IsEmpty());
  EXPECT_EQ(paths_of(revision.index.entries), all);
  EXPECT_EQ(revision.files_unchanged, 4);
  put(source / "d/file", "another size");
  put(source / "new", "new");
  // As after a write that has put the modification time back.
  --entry_in(last, "z").changed_nanoseconds;
  look();
  EXPECT_THAT(to_read(), ElementsAre("d/file", "new", "z"));
  EXPECT_EQ(revision.bytes_to_read, 16);
  EXPECT_EQ(revision.files, 5);
}

TEST_F(Scanning, TheFilesOfALostPackAreReadAgain) {
  put(source / "new", "new");
  update();
  look({.pack_is_lost = {false, true}});
  EXPECT_THAT(to_read(), ElementsAre("new"));
  finish();
  EXPECT_EQ(bytes_stored, 3);
}

TEST_F(Scanning, ReadingAllStoresOnlyWhatIsLost) {
  update({.reads_all = true});
  EXPECT_EQ(revision.bytes_to_read, 20);
  EXPECT_EQ(bytes_stored, 0);
  EXPECT_EQ(revision.files_unchanged, 4);
  update({.reads_all = true, .pack_is_lost = {true}});
  EXPECT_EQ(bytes_stored, 20);
}

TEST_F(Scanning, AFileThatWasSwappedForItsLikeIsReadAgain) {
  ++entry_in(last, "d/file").inode;
  ++entry_in(last, "d/e/deep").inode;
  look();
  EXPECT_THAT(to_read(), ElementsAre("d/e/deep", "d/file"));
  // What one run passes over must not look unchanged to the next.
  update({.exclude = {"deep"}});
  look();
  EXPECT_THAT(to_read(), ElementsAre("d/e/deep"));
}

TEST_F(Scanning, WithoutInodeNumbersAllInADirectoryThatWasSwappedIsReadAgain) {
  // As in format 1, which has only those of directories.
  for (IndexEntry& entry : last.entries) {
    entry.inode = S_ISDIR(entry.mode) ? entry.inode : 0;
  }
  ++entry_in(last, "d").inode;
  ++entry_in(last, "d/e").inode;
  look();
  EXPECT_THAT(to_read(), ElementsAre("d/e/deep", "d/file"));
}

TEST_F(Scanning, OnlyDeleteDropsAndItSparesWhatIsExcluded) {
  fs::remove_all(source / "d");
  fs::remove(source / "z");
  EXPECT_EQ(update(), all);
  EXPECT_THAT(update({.exclude = {"deep"}, .drops_missing = true}),
              ElementsAre("", "d", "d/e", "d/e/deep", "d.txt"));
  EXPECT_THAT(update(deleting), ElementsAre("", "d.txt"));
}

TEST_F(Scanning, AFreshStartAlsoDropsWhatIsExcluded) {
  EXPECT_THAT(update({.exclude = {"d"}, .drops_missing = true, .drops_excluded = true}),
              ElementsAre("", "d.txt", "z"));
}

TEST_F(Scanning, TheFilesOfAMissingDiskStayUntilTheyAreGivenUp) {
  change_extras("d/e", [](Extras& extras) { extras.is_mount_point = true; });
  for (const char* gone : {"d/e/deep", "d/e"}) {
    fs::remove(source / gone);
    EXPECT_EQ(update(), all);
    EXPECT_THAT(tree->failures().causes(), IsEmpty());
    EXPECT_EQ(update(deleting), all);
    EXPECT_THAT(cause_for("d/e"), HasSubstr("add <drop-missing-disks>"));
    EXPECT_EQ(update({.drops_missing = true, .drops_excluded = true, .reads_all = true}), all);
  }
  EXPECT_THAT(update({.drops_missing = true, .drops_missing_disks = true}),
              ElementsAre("", "d", "d/file", "d.txt", "z"));
  EXPECT_THAT(tree->failures().causes(), IsEmpty());
}

TEST_F(Scanning, AFileTakesADirectorysPlaceOnlyWithDelete) {
  fs::remove_all(source / "d/e");
  put(source / "d/e", "a file");
  EXPECT_EQ(update(), all);
  EXPECT_THAT(cause_for("d/e"), HasSubstr("only <delete> drops"));
  EXPECT_THAT(notices, ElementsAre(cause_for("d/e")));
  fs::remove(source / "z");
  put(source / "z/below", "");
  EXPECT_THAT(update(deleting), ElementsAre("", "d", "d/e", "d/file", "d.txt", "z", "z/below"));
  EXPECT_EQ(entry_in(last, "d/e").type(), "file");
  EXPECT_THAT(entry_in(last, "z").cells, IsEmpty());
}

TEST_F(Scanning, TheArchiveItselfAndSpecialFilesAreLeftOut) {
  fs::rename(box, source / "box");
  box = source / "box";
  const Lease lease(box / lock_name, "box", caller);
  ASSERT_EQ(mkfifo((source / "fifo").c_str(), 0600), 0);
  EXPECT_EQ(update(), all);
  EXPECT_THAT(notices, ElementsAre(HasSubstr("skipping")));
}

TEST_F(Scanning, ALoneFileKeepsTheNameThatItWasGivenBy) {
  fs::create_symlink(source / "d/file", scratch / "alias");
  source = scratch / "alias";
  last.entries.clear();
  look({.exclude = {"*"}});
  EXPECT_EQ(finish().at(0).parts.at(0).path, "file");
  EXPECT_THAT(update(), ElementsAre("alias"));
  EXPECT_EQ(revision.files_unchanged, 1);
  ++entry_in(last, "alias").inode;
  look();
  EXPECT_THAT(to_read(), ElementsAre("alias"));
}

TEST_F(Scanning, TooManyEntriesAreRefusedBeforeAnyIsRead) {
  const auto scan_within = [&](std::uint64_t limit) {
    return scan(*tree, {}, {}, {.archive = box, .most_entries = limit});
  };
  EXPECT_EQ(scan_within(7).index.entries.size(), 7);
  EXPECT_TRUE(fails(Failure::usage, "at most 6 entries", [&] { scan_within(6); }));
}

TEST_F(Scanning, HardLinksAreReadOnceAndShareTheirCells) {
  fs::create_hard_link(source / "z", source / "y");
  put(source / "same bytes", "z");
  fs::create_hard_link(source / "same bytes", scratch / "outside");
  look();
  EXPECT_THAT(to_read(), ElementsAre("same bytes", "y"));
  finish();
  EXPECT_NE(link_of("y"), 0);
  EXPECT_EQ(link_of("z"), link_of("y"));
  EXPECT_NE(link_of("same bytes"), link_of("y"));
  EXPECT_EQ(entry_in(last, "z").cells, entry_in(last, "y").cells);
  look();
  EXPECT_THAT(to_read(), IsEmpty());
  EXPECT_EQ(revision.files_unchanged, 6);
}

TEST_F(Scanning, NamesThatAreNoLongerOneFileNoLongerShareANumber) {
  entry_in(last, "d.txt").link = entry_in(last, "z").link = 1;
  look();
  EXPECT_THAT(to_read(), ElementsAre("z"));
  finish();
  EXPECT_NE(link_of("z"), link_of("d.txt"));
}

TEST_F(Scanning, ALinkThatIsPassedOverKeepsItsOwnContent) {
  fs::create_hard_link(source / "z", source / "y");
  update();
  put(source / "z", "longer");
  update({.exclude = {"y"}});
  EXPECT_EQ(stored_text_of("y"), "z");
  EXPECT_EQ(stored_text_of("z"), "longer");
  EXPECT_NE(link_of("y"), link_of("z"));
}

TEST_F(Scanning, WithoutHandlesTheContentsTellLinksFromTwins) {
  put(source / "y", "z");
  put(source / "x", "x");
  for (const auto& [target, link] : {std::pair("x", "one"), {"x", "same"}, {"y", "other"}}) {
    fs::create_symlink(target, source / link);
  }
  EXPECT_TRUE(tree->have_same_content("y", "z", S_IFREG));
  EXPECT_FALSE(tree->have_same_content("x", "z", S_IFREG));
  EXPECT_FALSE(tree->have_same_content("missing", "missing", S_IFREG));
  EXPECT_TRUE(tree->have_same_content("one", "same", S_IFLNK));
  EXPECT_FALSE(tree->have_same_content("one", "other", S_IFLNK));
}

TEST_F(Scanning, AFileThatFailsKeepsItsEarlierVersionAndIsTriedAgain) {
  put(source / "z", "longer");
  put(source / "new", "new");
  fs::create_hard_link(source / "new", source / "new too");
  look();
  // The first failure may only be a change since the scan.
  for (int reading = 0; reading < 2; ++reading) {
    const PackPlan plan = planner->next();
    for (const Stretch& stretch : plan.stretches) {
      intake->note_failure(stretch.change, "it failed", ErrorCode::other);
    }
    seal(plan);
  }
  finish();
  EXPECT_EQ(paths_of(last.entries), all);
  EXPECT_THAT(cause_for("new too"), HasSubstr("a hard link to new, which was not stored"));
  EXPECT_EQ(stored_text_of("z"), "z");
  EXPECT_EQ(last.packs.size(), 1) << "the new pack holds nothing that counts";
  EXPECT_EQ(revision.files, 3);
  look();
  EXPECT_THAT(to_read(), ElementsAre("new", "z"));
}

}  // namespace
}  // namespace counterchain::test
