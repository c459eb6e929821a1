#include "tests/unit/archive/with_source.hpp"

namespace counterchain::test {
namespace {

// Files change between being looked at and being read.
class LiveSource : public WithSource {
 protected:
  LiveSource() {
    takes_files_for_old = false;
    put(source / "file", "old");
    update();
    put(source / "file", "start");
  }

  // Returns how many readings it took, each after a look at the file.
  std::size_t update_while(const std::function<void(std::size_t)>& change,
                           const ScanRules& rules = {}) {
    look(rules);
    for (Revision::Change& each : revision.to_read) {
      each.sight = Revision::Sight::needs_a_look;
    }
    return finish(change).size();
  }

  static std::function<void(std::size_t)> once(const std::function<void()>& change) {
    return [change](std::size_t reading) {
      if (reading == 0) {
        change();
      }
    };
  }

  void grow() const { write_into("file", fs::file_size(source / "file"), "+more"); }

  void replace_by(std::string_view text) const {
    put(scratch / "new", text);
    fs::rename(scratch / "new", source / "file");
  }

  void expect_stored(std::string_view text) {
    EXPECT_EQ(stored_text_of("file"), text);
    EXPECT_THAT(tree->failures().causes(), IsEmpty());
    EXPECT_THAT(notices, IsEmpty());
  }
};

TEST_F(LiveSource, AFileThatChangedLatelyIsReadAgainByTheNextRun) {
  update();
  EXPECT_EQ(entry_in(last, "file").changed_nanoseconds, -1);
  look();
  EXPECT_EQ(seal(planner->next()).at(0).changed_nanoseconds, -1) << "also by one that resumes";
  finish();
  EXPECT_EQ(bytes_stored, 0);
  EXPECT_EQ(revision.files_unchanged, 1);
}

TEST_F(LiveSource, AChangeSinceTheScanTakesOneMoreReading) {
  look();
  grow();
  EXPECT_EQ(finish().size(), 2);
  expect_stored("start+more");
}

TEST_F(LiveSource, OneThatIsRewrittenAfterTheScanAndGoesOnGrowingGetsNothingOfItsOldStatus) {
  look();
  put(source / "file", "private and longer");
  fs::permissions(source / "file", fs::perms(0600));
  finish([&](std::size_t) { grow(); });
  expect_stored("private and longer+more");
  EXPECT_EQ(entry_in(last, "file").mode, S_IFREG | 0600);
}

TEST_F(LiveSource, OneThatChangesOnceIsStoredAsItThenIs) {
  const std::vector<std::pair<std::function<void()>, std::string>> changes{
      {[&] { grow(); }, "start+more"},
      {[&] { write_into("file", 0, "S"); }, "Start"},
      {[&] { fs::resize_file(source / "file", 2); }, "st"},
      {[&] { replace_by("other"); }, "other"},
      {[&] { replace_by("a longer one"); }, "a longer one"},
  };
  for (const auto& [change, text] : changes) {
    put(source / "file", "start");
    EXPECT_EQ(update_while(once(change)), 2) << text;
    expect_stored(text);
  }
}

TEST_F(LiveSource, OneThatIsEmptiedIsStoredEmpty) {
  update_while(once([&] { fs::resize_file(source / "file", 0); }));
  expect_stored("");
}

TEST_F(LiveSource, OneThatGoesOnGrowingIsStoredUpToItsSizeAtTheStart) {
  EXPECT_EQ(update_while([&](std::size_t) { grow(); }), 2);
  expect_stored("start");
  EXPECT_EQ(last.packs.size(), 1);
}

TEST_F(LiveSource, OneThatIsRewrittenOnceAndGoesOnGrowingIsStoredAfterThreeReadings) {
  const auto change = [&](std::size_t reading) {
    grow();
    if (reading == 1) {
      write_into("file", 0, "S");
    }
  };
  EXPECT_EQ(update_while(change), 3);
  ASSERT_THAT(tree->failures().causes(), IsEmpty());
  expect_stored("Start+more");
}

TEST_F(LiveSource, OneWhoseStatusGoesOnChangingIsStored) {
  const auto chmod = [&](std::size_t reading) {
    fs::permissions(source / "file", fs::perms(0600 + reading));
  };
  EXPECT_EQ(update_while(chmod), 2);
  expect_stored("start");
}

TEST_F(LiveSource, OneThatNeverRestsIsNamedAndKeepsItsEarlierVersion) {
  const std::vector<std::function<void(std::size_t)>> changes{
      [&](std::size_t reading) { write_into("file", 0, std::to_string(reading)); },
      [&](std::size_t reading) { write_into("file", 0, std::to_string(reading)), grow(); },
      // It may have held anything between two such writes.
      [&](std::size_t) { write_into("file", 0, "same"); },
      [&](std::size_t reading) { replace_by("start" + std::string(reading + 1, '+')); },
  };
  for (std::size_t number = 0; number < changes.size(); ++number) {
    SCOPED_TRACE(number);
    put(source / "file", "start");
    put(source / "steady", std::to_string(number));
    EXPECT_EQ(update_while(changes[number]), 3);
    EXPECT_THAT(cause_for("file"), HasSubstr("changed while it was being read"));
    EXPECT_EQ(stored_text_of("file"), "old");
    EXPECT_EQ(stored_text_of("steady"), std::to_string(number));
  }
}

TEST_F(LiveSource, AChangeBetweenTwoTasksOfOneFileIsNeverStoredInPart) {
  std::string text(3 * mebibyte, 'a');
  put(source / "file", text);
  update_while([&](std::size_t task) {
    if (task == 1) {
      text.front() = text.back() = 'b';
      put(source / "file", text);
    }
  });
  EXPECT_TRUE(stored_text_of("file") == text);
  EXPECT_EQ(bytes_stored, text.size() + least_cell_size) << "only its first cell is stored twice";
}

TEST_F(LiveSource, OneThatVanishesIsTreatedAsIfItHadLeftBefore) {
  put(source / "new", "new");
  const auto remove_both = once([&] { fs::remove(source / "file"), fs::remove(source / "new"); });
  update_while(remove_both);
  EXPECT_THAT(paths_of(last.entries), ElementsAre("", "file"));
  expect_stored("old");
  put(source / "file", "start");
  update_while(remove_both, {.drops_missing = true});
  EXPECT_THAT(paths_of(last.entries), ElementsAre(""));
  EXPECT_EQ(revision.files, 0);
  EXPECT_THAT(notices, IsEmpty());
}

TEST_F(LiveSource, AVanishedHardLinksOtherNamesAreStoredInItsPlace) {
  for (const char* name : {"a", "b", "c"}) {
    fs::create_hard_link(source / "file", source / name);
  }
  update_while(once([&] { fs::remove(source / "a"), fs::remove(source / "b"); }));
  EXPECT_THAT(paths_of(last.entries), ElementsAre("", "c", "file"));
  expect_stored("start");
  EXPECT_EQ(stored_text_of("c"), "start");
  EXPECT_NE(entry_in(last, "c").link, 0);
  EXPECT_EQ(entry_in(last, "c").link, entry_in(last, "file").link);
  EXPECT_EQ(revision.files, 2);
}

TEST_F(LiveSource, AHardLinkThatIsReplacedGivesItsContentToNoOtherName) {
  for (const bool is_before_it_is_opened : {true, false}) {
    put(source / "other", "linked");
    fs::remove(source / "file");
    fs::create_hard_link(source / "other", source / "file");
    look();
    if (is_before_it_is_opened) {
      replace_by("new");
    }
    finish(once([&] { replace_by("new"); }));
    expect_stored("new");
    EXPECT_EQ(stored_text_of("other"), "linked");
    EXPECT_EQ(entry_in(last, "file").link, 0);
  }
}

TEST_F(LiveSource, ASourceThatIsMovedAwayLosesNoFile) {
  update_while(once([&] { fs::rename(source, scratch / "away"); }), {.drops_missing = true});
  EXPECT_EQ(stored_text_of("file"), "old");
  EXPECT_THAT(cause_for("file"), HasSubstr("No such file"));
}

TEST_F(LiveSource, ALoneFileThatVanishesHasFailed) {
  source /= "file";
  update_while(once([&] { fs::remove(source); }), {.drops_missing = true});
  EXPECT_THAT(cause_for("file"), HasSubstr("No such file"));
  EXPECT_EQ(stored_text_of("file"), "old");
}

TEST_F(LiveSource, OneThatIsNoLongerAFileFailsAlone) {
  for (const char* name : {"fifo", "gone", "link"}) {
    put(source / name, name);
  }
  look();
  for (const char* name : {"fifo", "gone", "link"}) {
    fs::remove(source / name);
  }
  ASSERT_EQ(mkfifo((source / "fifo").c_str(), 0600), 0);
  fs::create_symlink("file", source / "link");
  finish();
  EXPECT_THAT(paths_of(last.entries), ElementsAre("", "file"));
  EXPECT_THAT(tree->failures().causes(), ElementsAre(testing::Key("fifo"), testing::Key("link")));
  EXPECT_THAT(cause_for("fifo"), HasSubstr("no longer a regular file"));
}

TEST_F(LiveSource, OneThatHasMoreThanItClaimsIsNotStoredEmpty) {
  source = "/proc/version";
  last.entries.clear();
  EXPECT_THAT(update(), IsEmpty());
  EXPECT_THAT(cause_for("version"), HasSubstr("so only <encrypt> can read it"));
}

}  // namespace
}  // namespace counterchain::test
