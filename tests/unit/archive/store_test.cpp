#include <sys/inotify.h>
#include <unistd.h>

#include "coordinator/archive/archive.hpp"
#include "coordinator/engine/engine.hpp"
#include "coordinator/pool/thread_pool.hpp"
#include "tests/unit/archive/fixture.hpp"

namespace counterchain::test {
namespace {

// "+FOLDER" for each file that gets its name there, and "-FOLDER" for each that goes, in their
// order.
class Witness {
 public:
  explicit Witness(const fs::path& box) {
    for (const char* folder : {keys_name, packs_name, snapshots_name}) {
      folders_[inotify_add_watch(events_.descriptor(), (box / folder).c_str(),
                                 IN_CREATE | IN_MOVED_TO | IN_DELETE)] = folder;
    }
  }

  Strings seen() const {
    alignas(inotify_event) std::array<char, 16 * kibibyte> room{};
    const ssize_t size = read(events_.descriptor(), room.data(), room.size());
    Strings steps;
    for (ssize_t at = 0; at < size;) {
      const auto* event = reinterpret_cast<const inotify_event*>(&room[at]);
      if (is_hex(std::string_view(event->name).substr(0, 16), 16)) {
        steps.push_back(((event->mask & IN_DELETE) != 0 ? "-" : "+") + folders_.at(event->wd));
      }
      at += static_cast<ssize_t>(sizeof *event + event->len);
    }
    return steps;
  }

 private:
  File events_{inotify_init1(IN_NONBLOCK | IN_CLOEXEC), "inotify"};
  std::map<int, std::string> folders_;
};

class Storing : public WithBox {
 protected:
  Storing() { first = store_text("first"); }

  // Returns the new snapshot's ID.
  std::string store_text(std::string_view text, const Archiving& archiving = {.update = true}) {
    put(source / "file", text);
    return engine.archive(source, box, keys, archiving).snapshot;
  }

  std::string latest_text() const {
    const Reader reader(box, "file", keys);
    Bytes bytes(reader.size());
    reader.read(0, bytes);
    return std::string(text_of(bytes));
  }

  void spoil(const std::string& name) const {
    Bytes bytes = read_file(box / name);
    bytes.back() ^= 1;
    write_file(box / name, bytes);
  }

  // An update, which does that once it has listed the archive.
  void update_after(const std::function<void()>& action) const {
    const std::unique_ptr<Pool> pool = make_thread_pool(1);
    const auto start = [&](const std::string& /*title*/, std::uint64_t /*bytes*/,
                           std::uint64_t /*files*/) { return Nodes{*pool, {}}; };
    write_archive(
        source, box, {.update = true}, access,
        {.caller = caller, .start = start, .count_files = [&](std::uint64_t) { action(); }});
  }

  Engine engine{{.placement = {.threads = 1}}};
  Keys keys{.loaded = access.credentials.keys};
  std::string first;
};

TEST_F(Storing, NothingIsNamedBeforeWhatItNeedsOrRemovedBeforeWhatNeedsIt) {
  const Witness witness(box);
  store_text("second");
  EXPECT_THAT(witness.seen(), ElementsAre("+keys", "+keys", "+packs", "+snapshots", "+snapshots"));
  engine.prune(box, keys, {.keep_last = 1});
  EXPECT_THAT(witness.seen(), ElementsAre("-snapshots", "-snapshots", "-packs", "-keys", "-keys"));
  engine.rekey(box, keys, {.loaded = new_access().credentials.keys});
  EXPECT_THAT(witness.seen(), ElementsAre("+keys", "+keys", "-keys", "-keys"));
}

TEST_F(Storing, AnyOneCopyMayBeLostAndIsMended) {
  std::string id = first;
  for (const char* pattern : {"keys/{}", "keys/{}.copy", "snapshots/{}", "snapshots/{}.copy"}) {
    for (const bool is_removed : {false, true}) {
      const std::string name = fmt::format(fmt::runtime(pattern), id);
      is_removed ? remove_file(box / name) : spoil(name);
      EXPECT_EQ(latest_text(), "first");
      EXPECT_THAT(
          engine.verify(box, keys).damage,
          ElementsAre(testing::Field(
              &Damage::detail, HasSubstr(name + (is_removed ? " is missing" : " is damaged")))));
      id = store_text("first");
      EXPECT_THAT(engine.verify(box, keys).damage, IsEmpty()) << name;
    }
  }
}

TEST_F(Storing, AnOlderSnapshotCannotStandInForALaterOne) {
  const fs::path second = box / snapshots_name / store_text("second");
  fs::copy(box / snapshots_name / first, second, fs::copy_options::overwrite_existing);
  EXPECT_EQ(latest_text(), "second");
  fs::copy(box / snapshots_name / first, twin_of(second), fs::copy_options::overwrite_existing);
  EXPECT_TRUE(fails(Failure::damaged, "cannot read snapshot", [&] { latest_text(); }));
}

TEST_F(Storing, WithoutASoundCopyNothingIsChanged) {
  const Witness witness(box);
  for (const std::string& name : {"snapshots/" + first, "keys/" + first}) {
    spoil(name);
    spoil(name + ".copy");
    EXPECT_TRUE(fails(Failure::damaged, name, [&] { store_text("second"); }));
    EXPECT_TRUE(fails(Failure::damaged, name, [&] { engine.prune(box, keys, {.keep_last = 1}); }));
  }
  EXPECT_THAT(witness.seen(), IsEmpty());
}

TEST_F(Storing, ARunThatWasOvertakenAddsNoSnapshot) {
  const fs::path others = box / snapshots_name / "ffffffff00000002";
  EXPECT_TRUE(fails(Failure::io, "has changed", [&] { update_after([&] { put(others, ""); }); }));
  fs::remove(others);
  EXPECT_TRUE(fails(Failure::io, "has taken the lock",
                    [&] { update_after([&] { put(box / lock_name, "faraway 1 1\n"); }); }));
  EXPECT_THAT(sorted_names_in(box / snapshots_name), ElementsAre(first, first + ".copy"));
}

TEST_F(Storing, OnlyNamesThatARunMakesAreClearedUp) {
  for (const char* folder : folder_names) {
    put(box / folder / "notes", "");
    put(box / folder / temporary_file_name(), "");
  }
  put(box / packs_name / std::string(24, 'a'), "");
  engine.prune(box, keys, {.keep_last = 1});
  EXPECT_THAT(sorted_names_in(box / packs_name), ElementsAre(testing::SizeIs(24), "notes"));
  EXPECT_THAT(sorted_names_in(box / keys_name), ElementsAre(first, first + ".copy", "notes"));
  EXPECT_EQ(sorted_names_in(box / snapshots_name), sorted_names_in(box / keys_name));
  EXPECT_THAT(names_in(box / unfinished_name), ElementsAre("notes"));
  EXPECT_EQ(latest_text(), "first");
}

TEST_F(Storing, AFinishedArchiveNeedsAnUpdateWithItsOwnKeys) {
  EXPECT_THAT(refusal_of(Failure::usage, [&] { store_text("second", {}); }),
              HasSubstr("<update> adds a snapshot"));
  keys.loaded.push_back(new_access().credentials.keys[0]);
  EXPECT_THAT(refusal_of(Failure::usage, [&] { store_text("second"); }),
              HasSubstr("only <rekey> changes who can read it"));
}

TEST_F(Storing, ASourceWithoutFilesMakesNoEmptySnapshot) {
  fs::remove(source / "file");
  fs::create_directory(source / "d");
  const auto refusal_for = [&](const Archiving& archiving) {
    return refusal_of(Failure::usage, [&] { engine.archive(source, box, keys, archiving); });
  };
  EXPECT_THAT(refusal_for({.update = true, .delete_missing = true}),
              HasSubstr("so <delete> would"));
  EXPECT_THAT(refusal_for({.force = true}), HasSubstr("so <force> would"));
}

TEST_F(Storing, OnlyAnOwnKeySlotProvesARun) {
  const std::vector<PublicKey> own{keys.loaded[0].public_key()};
  add_snapshot({{.id = {2}}}, {.keys = keys.loaded, .recipients = own});
  add_snapshot({{.id = {3}}}, {.recipients = own});
  access.no_recipient_slots = true;
  Store store(box, Store::Use::reading, access, caller);
  EXPECT_TRUE(store.is_proven({2}));
  EXPECT_FALSE(store.is_proven({3}));
  EXPECT_THAT(refusal_of(Failure::wrong_key, [&] { store.open({3}); }),
              HasSubstr("<no-recipient-slots> rules that out"));
}

}  // namespace
}  // namespace counterchain::test
