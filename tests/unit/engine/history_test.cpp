#include <random>
#include <thread>

#include "common/base/host.hpp"
#include "tests/unit/engine/fixture.hpp"

namespace counterchain::test {
namespace {

class EngineHistory : public WithKeys {
 protected:
  using Lines = std::vector<std::string>;
  static constexpr std::size_t cell = 256 * kibibyte;

  // The second snapshot has an edit in one cell, and a file more and a file less.
  EngineHistory() {
    std::filesystem::create_directories(tree / "docs");
    write_file(tree / "data", old_data);
    write_file(tree / "docs/gone", bytes_of("gone"));
    first = update();
    new_data[cell] ^= 1;
    write_file(tree / "data", new_data);
    std::filesystem::remove(tree / "docs/gone");
    write_file(tree / "docs/new", bytes_of("newer"));
    second = update();
  }

  // A cell that is stored as it is, two frames, and a short cell.
  static Bytes mixed_cells() {
    Bytes bytes = seeded_bytes(cell, 1);
    append(bytes, bytes_of(to_hex(seeded_bytes(cell + 50, 2))));
    return bytes;
  }

  Report update() {
    return engine.archive(
        tree, box, keys,
        {.sealing = {.segment_size = 16 * kibibyte}, .update = true, .delete_missing = true});
  }

  Bytes content_of(const std::string& member, const std::string& snapshot = "latest") {
    Bytes bytes;
    engine.extract_file(box, Sink::memory(bytes), keys,
                        {.members = {member}, .snapshot = snapshot});
    return bytes;
  }

  Lines changes(const std::string& from, const std::string& to) {
    Lines lines;
    engine.diff(box, keys, {from, to}, [&](const ArchiveChange& each) {
      lines.push_back(each.change + " " + each.path);
      for (const std::string& what : each.what) {
        lines.back() += " " + what;
      }
    });
    return lines;
  }

  static Lines ids_of(const std::vector<Snapshot>& snapshots) {
    Lines ids(snapshots.size());
    std::ranges::transform(snapshots, ids.begin(), &Snapshot::id);
    return ids;
  }

  std::uint64_t size_of_packs() const {
    std::uint64_t size = 0;
    for (const auto& pack : std::filesystem::directory_iterator(box / "packs")) {
      size += pack.file_size();
    }
    return size;
  }

  void spoil_pack_of(const Report& run, std::uint64_t offset) const {
    for (const auto& pack : std::filesystem::directory_iterator(box / "packs")) {
      if (pack.file_size() == run.bytes_stored) {
        Bytes bytes = read_file(pack);
        bytes.at(offset) ^= 1;
        write_file(pack, bytes);
      }
    }
  }

  std::filesystem::path tree = directory / "tree";
  std::filesystem::path box = directory / "box";
  Bytes old_data = mixed_cells();
  Bytes new_data = old_data;
  Report first;
  Report second;
};

TEST_F(EngineHistory, SnapshotsSayWhatEachRunHasStored) {
  EXPECT_EQ(second.bytes, cell + 5);
  EXPECT_LT(second.bytes_stored, cell * 6 / 10);
  EXPECT_EQ(first.bytes_stored + second.bytes_stored, size_of_packs());
  const std::vector<Snapshot> all = engine.snapshots(box, keys);
  ASSERT_THAT(ids_of(all), testing::ElementsAre(first.snapshot, second.snapshot));
  EXPECT_THAT(all[1], testing::FieldsAre(second.snapshot, testing::_, host_name(),
                                         std::filesystem::canonical(tree).string(), 2,
                                         new_data.size() + 5, second.bytes_stored, 0, true, ""));
  EXPECT_LT(std::pair(all[0].time.tv_sec, all[0].time.tv_nsec),
            std::pair(all[1].time.tv_sec, all[1].time.tv_nsec));
}

TEST_F(EngineHistory, ASnapshotThatCannotBeReadIsListedWithItsProblem) {
  for (const char* suffix : {"", ".copy"}) {
    write_file(box / "snapshots" / (first.snapshot + suffix), bytes_of("garbage"));
  }
  const std::vector<Snapshot> all = engine.snapshots(box, keys);
  EXPECT_THAT(all.at(0).problem, testing::HasSubstr("cannot read snapshot " + first.snapshot));
  EXPECT_EQ(all.at(1).problem, "");
  EXPECT_TRUE(fails(Failure::wrong_key, "", [&] { engine.snapshots(box, other_keys); }));
}

TEST_F(EngineHistory, AnOlderSnapshotIsListedAndRestored) {
  Lines paths;
  engine.list(box, keys, {{"docs"}, "latest~1"},
              [&](const ArchiveEntry& entry) { paths.push_back(entry.path); });
  EXPECT_THAT(paths, testing::ElementsAre("docs", "docs/gone"));
  EXPECT_EQ(engine.extract(box, directory / "out", keys, {.snapshot = first.snapshot}).snapshot,
            first.snapshot);
  EXPECT_TRUE(read_file(directory / "out/data") == old_data);
  EXPECT_TRUE(content_of("data", first.snapshot) == old_data && content_of("data") == new_data);
}

TEST_F(EngineHistory, AStreamTakesExactlyOneRegularFile) {
  Bytes bytes{1};
  const std::vector<std::pair<Extracting, const char*>> refusals{
      {{}, "exactly one member"},
      {{.members = {"data", "docs/new"}}, "exactly one member"},
      {{.members = {"data"}, .salvage = true}, "exactly one member"},
      {{.members = {"docs"}}, "is a directory"},
      {{.members = {"docs/gone"}}, "has no 'docs/gone'"}};
  for (const auto& refusal : refusals) {
    EXPECT_TRUE(fails(Failure::usage, refusal.second,
                      [&] { engine.extract_file(box, Sink::memory(bytes), keys, refusal.first); }));
  }
  EXPECT_EQ(bytes, Bytes{1});
}

TEST_F(EngineHistory, ADiffComparesSnapshotsOrADirectory) {
  const Lines expected{"changed data content", "removed docs/gone", "added docs/new"};
  EXPECT_EQ(changes("latest~1", "latest"), expected);
  EXPECT_EQ(changes(first.snapshot, tree), expected);
  EXPECT_THAT(changes("latest", "latest~1"),
              testing::ElementsAre("changed data content", "added docs/gone", "removed docs/new"));
  // Only the time of the one changes, and only the mode of the other.
  write_file(tree / "data", new_data);
  std::filesystem::permissions(tree / "docs/new", std::filesystem::perms(0601));
  EXPECT_THAT(changes("latest", tree), testing::ElementsAre("changed docs/new mode"));
  engine.archive(tree, box, keys, {.force = true, .compression = std::nullopt});
  EXPECT_THAT(changes("latest~1", "latest"), testing::ElementsAre("changed docs/new mode"));
}

TEST_F(EngineHistory, VerifyingOneSnapshotReadsOnlyItsPacks) {
  spoil_pack_of(second, 1000);
  EXPECT_THAT(engine.verify_snapshot(box, "latest~1", keys).damage, testing::IsEmpty());
  const std::vector<Damage> damage = engine.verify_snapshot(box, "latest", keys).damage;
  ASSERT_EQ(damage.size(), 1);
  EXPECT_EQ(std::tuple(damage[0].path, damage[0].offset, damage[0].length),
            std::tuple("data", cell, cell));
  EXPECT_TRUE(fails(Failure::damaged, "", [&] { content_of("data"); }));
  EXPECT_EQ(text_of(content_of("docs/new")), "newer");
  spoil_pack_of(first, 1000);
  EXPECT_THAT(engine.verify(box, keys).damage,
              testing::ElementsAre(
                  testing::Property(&Damage::snapshots, Lines{first.snapshot, second.snapshot}),
                  testing::Property(&Damage::snapshots, Lines{second.snapshot})));
}

TEST_F(EngineHistory, APruneSaysWhatItDropsAndFrees) {
  const std::uint64_t before = size_of_packs();
  const Report dry = engine.prune(box, keys, {.keep_last = 1, .dry_run = true});
  EXPECT_EQ(size_of_packs(), before);
  EXPECT_EQ(engine.snapshots(box, keys).size(), 2);
  const Report real = engine.prune(box, keys, {.keep_last = 1});
  for (const Report& report : {dry, real}) {
    EXPECT_THAT(ids_of(report.dropped), testing::ElementsAre(first.snapshot));
    EXPECT_THAT(ids_of(report.kept), testing::ElementsAre(second.snapshot));
    EXPECT_GT(report.bytes_freed, cell / 2);
  }
  EXPECT_EQ(real.bytes_freed, before - size_of_packs());
  EXPECT_TRUE(content_of("data") == new_data);
  EXPECT_EQ(update().bytes, 0) << "the cells have kept their fingerprints";
}

TEST_F(EngineHistory, APruneTakesRulesOrOneSnapshotButNeverTheOnlyOne) {
  EXPECT_TRUE(fails(Failure::usage, "no rule", [&] { engine.prune(box, keys, {}); }));
  EXPECT_TRUE(fails(Failure::usage, "both",
                    [&] { engine.prune(box, keys, {.keep_last = 1, .snapshot = "latest"}); }));
  engine.prune(box, keys, {.snapshot = "latest"});
  EXPECT_TRUE(content_of("data") == old_data);
  EXPECT_TRUE(fails(Failure::usage, "only snapshot",
                    [&] { engine.prune(box, keys, {.snapshot = "latest"}); }));
}

TEST_F(EngineHistory, ManyThreadsReadAnOlderSnapshotWhileAnotherIsAdded) {
  const Reader reader(box, "latest~1", "data", keys);
  ASSERT_EQ(reader.size(), old_data.size());
  std::vector<std::jthread> threads(8);
  for (std::size_t seed = 0; seed < threads.size(); ++seed) {
    threads[seed] = std::jthread([&, seed] {
      std::mt19937_64 random(seed);
      for (int round = 0; round < 50; ++round) {
        const std::uint64_t offset = random() % old_data.size();
        Bytes part(random() % (round % 10 == 0 ? 2 * cell : 100));
        const std::size_t size = std::min(part.size(), old_data.size() - offset);
        EXPECT_EQ(reader.read(offset, part), size);
        EXPECT_TRUE(text_of(part).substr(0, size) == text_of(old_data).substr(offset, size))
            << offset;
      }
    });
  }
  write_file(tree / "data", bytes_of("garbage"));
  update();
}

TEST_F(EngineHistory, EachCallAsksForAPassphraseOnceHoweverManyRunsThereAre) {
  int asked = 0;
  const Keys words{.passphrase = [&] { return ++asked, typed("a long passphrase")(); },
                   .cost = cheap};
  engine.rekey(box, std::exchange(keys, words), words);
  // More than the salts that are tried, so they must share one.
  for (int run = 0; run < 5; ++run) {
    write_file(tree / "docs" / std::to_string(run), bytes_of("more"));
    update();
  }
  EXPECT_EQ(asked, 6);
  const std::vector<std::function<void()>> calls{
      [&] {
        EXPECT_THAT(engine.snapshots(box, keys),
                    testing::Each(testing::Field(&Snapshot::proven, true)));
      },
      [&] { EXPECT_THAT(engine.verify(box, keys).damage, testing::IsEmpty()); },
      [&] { engine.extract(box, directory / "out", keys); },
      [&] { content_of("data"); },
      [&] { changes(first.snapshot, "latest"); },
      [&] { Reader(box, first.snapshot, "data", keys).size(); },
      [&] { EXPECT_EQ(engine.prune(box, keys, {.keep_last = 2}).packs, 1); },
      [&] { engine.rekey(box, keys, other_keys); },
  };
  for (std::size_t number = 0; number < calls.size(); ++number) {
    asked = 0;
    calls[number]();
    EXPECT_EQ(asked, 1) << number;
  }
}

}  // namespace
}  // namespace counterchain::test
