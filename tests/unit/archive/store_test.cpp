#include <sys/inotify.h>
#include <unistd.h>

#include "tests/unit/archive/fixture.hpp"

namespace counterchain::test {
namespace {

// The names that come into an archive, and "-pack" for each pack that goes, in their order.
class Witness {
 public:
  explicit Witness(const fs::path& box) {
    make_directory(box / packs_name);
    inotify_add_watch(events_.descriptor(), box.c_str(), IN_CREATE | IN_MOVED_TO);
    inotify_add_watch(events_.descriptor(), (box / packs_name).c_str(), IN_DELETE);
  }

  Strings seen() const {
    alignas(inotify_event) std::array<char, 16 * kibibyte> room{};
    const ssize_t size = read(events_.descriptor(), room.data(), room.size());
    Strings steps;
    for (ssize_t at = 0; at < size;) {
      const auto* event = reinterpret_cast<const inotify_event*>(&room[at]);
      const std::string name = event->name;
      if (is_pack_name(name) || name.starts_with("key") || name.starts_with("index")) {
        steps.push_back(is_pack_name(name) ? "-pack" : name);
      }
      at += static_cast<ssize_t>(sizeof *event + event->len);
    }
    return steps;
  }

 private:
  File events_{inotify_init1(IN_NONBLOCK | IN_CLOEXEC), "inotify"};
};

class Storing : public WithBox {
 protected:
  // A run whose new state is one file of that name, in a pack of its own.
  void store_state(
      const std::string& name, const Archiving& archiving = {.update = true},
      const std::function<void()>& before_commit = [] {}) {
    Store store(box, Store::Use::writing, caller);
    Index index = store.take_up(archiving, access).value_or(Index());
    store.open_journal(index);
    std::unique_ptr<NewPack> pack = blank_pack(store, 1);
    index.packs = {pack->stored()};
    index.entries = {{.path = name, .mode = S_IFREG, .size = 1, .extents = {{{0, 1}, 0, 0}}}};
    Journal journal(store, caller);
    journal.record(std::move(pack), index.entries);
    journal.finish();
    before_commit();
    store.conclude(index, true);
  }

  // As that run leaves the archive if it is killed once it has named so many files.
  void store_and_die(const std::string& name, const Archiving& archiving, std::size_t steps) {
    const fs::path killed = scratch / "killed";
    store_state(name, archiving, [&] { fs::copy(box, killed, fs::copy_options::recursive); });
    fs::remove(killed / lock_name);
    for (const std::string& file : std::span(commit_order).first(steps)) {
      fs::copy(box / file, killed / file, fs::copy_options::overwrite_existing);
    }
    fs::remove_all(box);
    fs::rename(killed, box);
  }

  void update_without_changes() {
    Store store(box, Store::Use::writing, caller);
    Index index = store.take_up({.update = true}, access).value();
    store.open_journal(index);
    store.conclude(index, false);
  }

  // The name of the file that a reader finds, whose pack must be there.
  std::string state() {
    const Index index = Store(require_committed(box), Store::Use::reading, caller).open(access);
    EXPECT_TRUE(is_in_place(index.packs.at(0), box));
    return index.entries.at(0).path;
  }

  std::vector<BadCopy> bad_copies() {
    Store store(box, Store::Use::reading, caller);
    store.open(access);
    return store.bad_copies();
  }

  void expect_only(const std::string& name) {
    EXPECT_EQ(state(), name);
    EXPECT_EQ(bad_copies().size(), 0);
    EXPECT_THAT(sorted_names_in(box),
                ElementsAre("index", "index.copy", "key", "key.copy", "packs"));
    EXPECT_EQ(names_in(box / packs_name).size(), 1);
  }

  void rekey_to(const Access& next) {
    Store store(box, Store::Use::writing, caller);
    Index index = store.open(access);
    store.rekey(index, next.credentials);
  }

  void spoil(const std::string& name) const {
    Bytes bytes = read_file(box / name);
    bytes.back() ^= 1;
    write_file(box / name, bytes);
  }

  const Strings commit_order{"index.copy", "key.copy", "index", "key"};
};

TEST_F(Storing, OnePairIsWrittenBeforeTheOtherAndPacksGoLast) {
  const Witness witness(box);
  store_state("first");
  EXPECT_EQ(witness.seen(), commit_order);
  store_state("second");
  EXPECT_THAT(witness.seen(), ElementsAre("index.copy", "index", "-pack"));
  store_state("afresh", {.force = true});
  EXPECT_THAT(witness.seen(), ElementsAre("index.copy", "key.copy", "index", "key", "-pack"));
  update_without_changes();
  EXPECT_THAT(witness.seen(), IsEmpty());
  expect_only("afresh");
}

TEST_F(Storing, TheOnlySoundIndexIsTheLastToBeReplaced) {
  store_state("first");
  spoil("index");
  const Witness witness(box);
  store_state("second");
  EXPECT_THAT(witness.seen(), ElementsAre("index", "index.copy", "-pack"));
  EXPECT_THAT(notices, ElementsAre(HasSubstr("using the index's copy")));
}

// By the number of files that the commit has named.
class AKilledCommit : public Storing, public testing::WithParamInterface<std::size_t> {};
INSTANTIATE_TEST_SUITE_P(After, AKilledCommit, testing::Range<std::size_t>(0, 5));

TEST_P(AKilledCommit, OfAFirstRunIsFinishedByTheSameCommand) {
  store_and_die("first", {}, GetParam());
  if (GetParam() < 2) {
    EXPECT_TRUE(fails(Failure::damaged, "never finished", [&] { state(); }));
  } else {
    EXPECT_EQ(state(), "first");
  }
  const Bytes pending_key = read_file(box / pending_key_name);
  store_state("again", {});
  expect_only("again");
  EXPECT_EQ(read_file(box / "key"), pending_key);
}

TEST_P(AKilledCommit, OfAnUpdateCountsFromItsFirstIndexOn) {
  store_state("old");
  store_and_die("new", {.update = true}, GetParam());
  const std::string expected = GetParam() == 0 ? "old" : "new";
  EXPECT_EQ(state(), expected);
  EXPECT_TRUE(std::ranges::all_of(bad_copies(), &BadCopy::is_behind));
  update_without_changes();
  expect_only(expected);
}

TEST_P(AKilledCommit, OfAFreshStartLeavesOneWholeArchiveForAnUpdate) {
  store_state("old");
  store_and_die("new", {.force = true}, GetParam());
  const std::string expected = GetParam() < 3 ? "old" : "new";
  EXPECT_EQ(state(), expected);
  EXPECT_TRUE(std::ranges::all_of(bad_copies(), &BadCopy::is_behind));
  update_without_changes();
  expect_only(expected);
}

TEST_P(AKilledCommit, OfAFreshStartStaysWholeUntilAnotherHasCommitted) {
  store_state("old");
  store_and_die("new", {.force = true}, GetParam());
  const std::string before = state();
  access.credentials.keys.push_back(new_access().credentials.keys[0]);
  store_state("third", {.force = true}, [&] { EXPECT_EQ(state(), before); });
  expect_only("third");
}

TEST_F(Storing, AnyOneCopyMayBeLostAndIsMended) {
  store_state("first");
  for (const std::string& name : commit_order) {
    for (const bool is_removed : {false, true}) {
      is_removed ? remove_file(box / name) : spoil(name);
      const std::vector<BadCopy> copies = bad_copies();
      ASSERT_EQ(copies.size(), 1) << name;
      EXPECT_THAT(copies[0].problem,
                  HasSubstr(name + (is_removed ? " is missing" : " is damaged")));
      EXPECT_FALSE(copies[0].is_behind);
      update_without_changes();
      expect_only("first");
    }
  }
}

TEST_F(Storing, AnOlderIndexNeverWins) {
  store_state("first");
  for (const char* name : index_names) {
    const Bytes older = read_file(box / name);
    store_state(name);
    write_file(box / name, older);
    EXPECT_EQ(state(), name);
    EXPECT_FALSE(bad_copies().at(0).is_behind);
  }
}

TEST_F(Storing, WithoutASoundCopyNothingIsDeleted) {
  store_state("first");
  const Witness witness(box);
  for (const std::string name : {"index", "key"}) {
    spoil(name);
    spoil(name + ".copy");
    EXPECT_TRUE(fails(Failure::damaged, "no readable " + name, [&] { store_state("second"); }));
  }
  EXPECT_THAT(witness.seen(), IsEmpty());
}

TEST_F(Storing, ARunThatWasOvertakenCommitsAndDeletesNothing) {
  store_state("first");
  const Bytes older = read_file(box / "index.copy");
  store_state("second");
  const Witness witness(box);
  EXPECT_TRUE(fails(Failure::io, "has changed", [&] {
    store_state("third", {.update = true}, [&] { write_file(box / "index.copy", older); });
  }));
  EXPECT_TRUE(fails(Failure::io, "has taken the lock", [&] {
    store_state("third", {.update = true}, [&] { put(box / lock_name, "faraway 1 1\n"); });
  }));
  EXPECT_THAT(witness.seen(), IsEmpty());
  EXPECT_EQ(state(), "second");
}

TEST_F(Storing, AnEarlierRunsUnusedPacksGoEarlyUnlessAnUnreadIndexMayNameThem) {
  for (const bool has_bad_copy : {false, true}) {
    store_state("old");
    store_and_die("new", {.update = true}, 0);
    if (has_bad_copy) {
      spoil("index.copy");
    }
    Store store(box, Store::Use::writing, caller);
    Index index = store.take_up({.update = true}, access).value();
    Journal(store, caller).read_into(index);
    // Even if nothing uses it any more, the committed one stays.
    index.entries.clear();
    store.open_journal(index);
    EXPECT_TRUE(is_in_place(index.packs.at(0), box));
    EXPECT_EQ(is_in_place(index.packs.at(1), box), has_bad_copy);
  }
}

TEST_F(Storing, OnlyNamesThatARunMakesAreClearedUp) {
  store_state("first");
  put(box / "packs/notes", "");
  put(box / "journal/notes", "");
  put(box / "packs" / std::string(32, 'a'), "");
  put(box / "packs" / temporary_file_name(), "");
  update_without_changes();
  EXPECT_THAT(names_in(box / packs_name),
              testing::UnorderedElementsAre("notes", testing::SizeIs(32)));
  EXPECT_THAT(names_in(box / journal_name), ElementsAre("notes"));
  EXPECT_EQ(state(), "first");
}

TEST_F(Storing, AFinishedArchiveNeedsAnUpdateOrAFreshStart) {
  store_state("first");
  EXPECT_THAT(refusal_of(Failure::usage, [&] { store_state("second", {}); }),
              HasSubstr("<update> stores what has changed, and <force>"));
  access.credentials.keys.push_back(new_access().credentials.keys[0]);
  store_state("second");
  EXPECT_THAT(notices, ElementsAre(HasSubstr("is not among them; <rekey> changes them")));
  access = new_access();
  EXPECT_TRUE(fails(Failure::wrong_key, "", [&] { store_state("third"); }));
}

TEST_F(Storing, WhatAPublicKeyHasMadeIsChangedOnlyOnTrust) {
  const Access owner = access;
  access = {{.recipients = {owner.credentials.keys[0].public_key()}}};
  store_state("first");
  EXPECT_THAT(refusal_of(Failure::usage, [&] { store_state("second"); }),
              HasSubstr("cannot open it; <force>"));
  store_state("second", {.update = true, .force = true});
  access = owner;
  Store reader(box, Store::Use::reading, caller);
  reader.open(access);
  EXPECT_FALSE(reader.key().is_proven);
  EXPECT_THAT(refusal_of(Failure::wrong_key, [&] { store_state("third"); }),
              HasSubstr("use <trust-archive>"));
  access.trust_archive = true;
  store_state("third");
  expect_only("third");
  access.no_recipient_slots = true;
  EXPECT_THAT(refusal_of(Failure::wrong_key, [&] { state(); }),
              HasSubstr("<no-recipient-slots> rules that out"));
}

TEST_F(Storing, AnOwnKeySlotProvesAnArchiveThatAlsoHasARecipients) {
  access.credentials.recipients = {access.credentials.keys[0].public_key()};
  store_state("first");
  Store store(box, Store::Use::writing, caller);
  store.open(access);
  EXPECT_TRUE(store.key().is_proven);
}

TEST_F(Storing, AKilledRekeyLeavesBothKeysWorkingUntilItIsRepeated) {
  store_state("first");
  const Access old = access;
  const Access next = new_access();
  const Bytes old_key = read_file(box / "key");
  const Witness witness(box);
  rekey_to(next);
  EXPECT_THAT(witness.seen(), ElementsAre("key.copy", "key"));
  write_file(box / "key", old_key);
  for (const Access& either : {old, next}) {
    access = either;
    EXPECT_EQ(state(), "first");
  }
  rekey_to(next);
  expect_only("first");
  access = old;
  EXPECT_TRUE(fails(Failure::wrong_key, "", [&] { state(); }));
}

TEST_F(Storing, ARekeyLeavesNothingThatTheOldKeysOpen) {
  store_state("old");
  store_and_die("new", {.force = true}, 0);
  const Access next = new_access();
  rekey_to(next);
  access = next;
  expect_only("old");
}

}  // namespace
}  // namespace counterchain::test
