#include <fcntl.h>

#include "tests/unit/archive/fixture.hpp"

namespace counterchain::test {
namespace {

class ArchiveFiles : public WithBox {
 protected:
  // Each starts as a sealed file does.
  void hold_only(const Strings& names) const {
    fs::remove_all(box);
    fs::create_directory(box);
    for (const std::string& name : names) {
      put(box / name, "\211CCH");
    }
  }

  const std::string id = "3fa94c1e00000007";
  const std::string record = "unfinished/" + id + "." + std::string(24, 'a');
  const std::string pack_name = std::string(24, 'a');
  const std::string pack = "packs/" + pack_name;
};

TEST_F(ArchiveFiles, WhatARunCanLeaveIsAnArchiveInThatState) {
  const std::vector<std::pair<Strings, ArchiveState>> cases{
      {{}, ArchiveState::empty},
      {{"lock", "lost+found/x", "keys/" + temporary_file_name()}, ArchiveState::empty},
      {{"keys/" + id, pack, record}, ArchiveState::unfinished},
      {{"keys/" + id, pack, record, "snapshots/" + id + ".copy"}, ArchiveState::committed},
      {{"snapshots/" + id, "notes.txt"}, ArchiveState::committed},
      // Of format 1.
      {{"journal/" + temporary_file_name()}, ArchiveState::empty},
      {{"journal/key"}, ArchiveState::unfinished},
      {{"journal/key", pack, "index.copy"}, ArchiveState::unfinished},
      {{"journal/key", "index.copy", "key.copy"}, ArchiveState::committed},
      {{"key", "index", "notes.txt"}, ArchiveState::committed},
      // All that names it is lost, so it must not pass for an empty one.
      {{pack}, ArchiveState::committed},
      {{"keys/" + id + ".all"}, ArchiveState::committed},
  };
  for (const auto& [names, state] : cases) {
    hold_only(names);
    EXPECT_TRUE(is_archive(box)) << testing::PrintToString(names);
    EXPECT_EQ(state_of(box), state) << testing::PrintToString(names);
  }
}

TEST_F(ArchiveFiles, AnyonesDirectoryIsNone) {
  for (const char* name :
       {"key", "notes.txt", "packs/holiday", "journal/monday", "keys/house", "snapshots/beach"}) {
    hold_only({name});
    EXPECT_FALSE(is_archive(box)) << name;
    EXPECT_TRUE(fails(Failure::io, "not an archive", [&] { names_an_archive(box); }));
  }
  put(source / "key", "plain");
  put(source / "index", "plain");
  put(source / pack, "plain");
  EXPECT_FALSE(is_archive(source));
  EXPECT_FALSE(names_an_archive(source / "key"));
}

TEST_F(ArchiveFiles, OnlyACommittedOneIsRead) {
  EXPECT_TRUE(fails(Failure::damaged, "is empty", [&] { require_committed(box); }));
  hold_only({"journal/key"});
  EXPECT_THAT(refusal_of(Failure::damaged, [&] { require_committed(box); }),
              HasSubstr("never finished; run its <archive>"));
  hold_only({"key", "index"});
  EXPECT_EQ(require_committed(box), box);
  EXPECT_THAT(refusal_of(Failure::usage, [&] { require_committed(box / "key"); }),
              HasSubstr("<decrypt> opens"));
}

TEST_F(ArchiveFiles, OnlyNamesThatARunMakesAreThoseOfPacks) {
  const std::string of_format_one(32, '0');
  hold_only({pack, pack + "a", "packs/" + std::string(24, 'A'), "packs/" + of_format_one});
  EXPECT_THAT(pack_names_in(box / "packs"),
              testing::UnorderedElementsAre(pack_name, of_format_one));
  EXPECT_THAT(pack_names_in(box / "journal"), IsEmpty());
}

TEST_F(ArchiveFiles, RunsAreListedByTheirNumbersAndByEitherCopy) {
  const std::string older = "ffffffff00000006";
  hold_only({"snapshots/" + id, "snapshots/" + id + ".copy", "snapshots/" + older + ".copy",
             "snapshots/" + id + ".all", "snapshots/" + id + "0", "keys/" + older,
             "keys/" + id + ".all", "keys/" + id + ".all.copy", "keys/" + id + ".copy.all"});
  const RunId first{6, 0xffffffff};
  const RunId second{7, 0x3fa94c1e};
  EXPECT_THAT(snapshots_in(box).all, ElementsAre(first, second));
  EXPECT_THAT(snapshots_in(box).single, ElementsAre(first));
  EXPECT_THAT(key_files_in(box).all, ElementsAre(KeyFileName{first}, KeyFileName{second, true}));
  EXPECT_THAT(key_files_in(box).single, ElementsAre(KeyFileName{first}));
}

TEST(RunIds, CountUpAndNeverWrap) {
  const RunId id{7, 0x3fa94c1e};
  EXPECT_EQ(id.text(), "3fa94c1e00000007");
  EXPECT_EQ(id.next().number, 8);
  EXPECT_TRUE(fails(Failure::damaged, "no run can follow", [] { RunId{UINT32_MAX}.next(); }));
}

TEST_F(ArchiveFiles, NoPathLeadsIntoItUnseen) {
  fs::create_directory_symlink(box, source / "link");
  for (const fs::path& path : {box, box / "new/deep", source / "link/new", source / "../box"}) {
    EXPECT_TRUE(fails(Failure::usage, "inside", [&] { require_outside(path, box); })) << path;
  }
  EXPECT_NO_THROW(require_outside(box.string() + "2", box));
}

TEST_F(ArchiveFiles, TwinsAreFoundByTryingNamesThatAreNotListed) {
  hold_only({"a", "b"});
  const auto twins = [&](const Strings& names) {
    return twins_among(names, File::open(box, O_RDONLY | O_DIRECTORY));
  };
  EXPECT_THAT(twins({"a", "b"}), IsEmpty());
  EXPECT_THAT(twins({"a", "unlisted"}), IsEmpty());
  // A name that comes again is a twin on any file system.
  EXPECT_THAT(twins({"a", "unlisted", "b", "a"}), ElementsAre("a"));
  EXPECT_THAT(sorted_names_in(box), ElementsAre("a", "b"));
}

}  // namespace
}  // namespace counterchain::test
