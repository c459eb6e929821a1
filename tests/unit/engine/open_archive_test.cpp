#include <sys/wait.h>

#include <thread>

#include "tests/unit/engine/fixture.hpp"

namespace counterchain::test {
namespace {

class AnOpenArchive : public WithKeys {
 protected:
  static constexpr std::size_t file_count = 40;

  // The second snapshot lacks a file, whose bytes a prune frees by rewriting the one pack.
  AnOpenArchive() {
    std::filesystem::create_directories(tree / "set/empty");
    write_file(tree / "scrap", plain);
    for (std::size_t number = 0; number < file_count; ++number) {
      write_file(tree / name_of(number), content_of(number));
    }
    first = update();
    std::filesystem::remove(tree / "scrap");
    second = update();
  }

  std::string update() {
    const Archiving archiving{
        .sealing = {.segment_size = small_segment}, .update = true, .delete_missing = true};
    return engine.archive(tree, box, keys, archiving).snapshot;
  }

  static std::string name_of(std::size_t number) { return "set/" + std::to_string(number); }
  // Every other one is compressed.
  static Bytes content_of(std::size_t number) {
    const Bytes bytes = seeded_bytes(200 * number, number);
    return number % 2 == 0 ? bytes : copy_of(bytes_of(to_hex(bytes)));
  }

  static Bytes all_of(const Reader& reader) {
    Bytes bytes(reader.size());
    bytes.resize(reader.read(0, bytes));
    return bytes;
  }

  static bool gives_all_files(const Archive& archive) {
    for (std::size_t number = 0; number < file_count; ++number) {
      if (all_of(archive.open(name_of(number))) != content_of(number)) {
        return false;
      }
    }
    return true;
  }

  std::filesystem::path tree = directory / "tree";
  std::filesystem::path box = directory / "box";
  std::string first;
  std::string second;
};

TEST_F(AnOpenArchive, NeedsOnlyThePacksOnceItIsOpen) {
  const Archive archive(box, keys, "latest~1");
  std::filesystem::remove_all(box / "snapshots");
  std::filesystem::remove_all(box / "keys");
  EXPECT_EQ(archive.snapshot(), first);
  std::vector<std::string> paths;
  archive.list([&](const ArchiveEntry& entry) { paths.push_back(entry.path); },
               {"set/empty", "scrap"});
  EXPECT_THAT(paths, testing::ElementsAre("scrap", "set/empty"));
  EXPECT_EQ(archive.children("").size(), 2);
  EXPECT_EQ(archive.children("./set/").size(), file_count + 1);
  EXPECT_EQ(archive.entry("scrap").value_or(ArchiveEntry()).size, plain.size());
  EXPECT_FALSE(archive.entry("none"));
  EXPECT_TRUE(gives_all_files(archive));
}

TEST_F(AnOpenArchive, ManyThreadsFollowAPruneThatMovesTheirFiles) {
  const Archive archive(box, keys);
  const Reader member(box, name_of(7), keys);
  ASSERT_EQ(engine.prune(box, keys, {.keep_last = 1}).packs, 1);
  std::vector<std::jthread> threads(8);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] { EXPECT_TRUE(gives_all_files(archive)); });
  }
  EXPECT_EQ(all_of(member), content_of(7));
  EXPECT_EQ(archive.snapshot(), second);
}

TEST_F(AnOpenArchive, AsksForNoPassphraseAfterItIsOpen) {
  const Keys spoken{.passphrase = typed("open sesame"), .cost = cheap};
  engine.rekey(box, keys, spoken);
  int asked = 0;
  const Archive archive(box, {.passphrase = [&] {
                          ++asked;
                          return spoken.passphrase();
                        }});
  ASSERT_EQ(engine.prune(box, spoken, {.keep_last = 1}).packs, 1);
  EXPECT_TRUE(gives_all_files(archive));
  EXPECT_EQ(asked, 1);
}

TEST_F(AnOpenArchive, TakesNoSnapshotForItsOwnThatAPublicKeyCouldHaveMade) {
  engine.keygen(directory / "own");
  const Keys own{.keys = {directory / "own"}};
  engine.rekey(box, keys, own);
  const Archive archive(box, own);
  engine.prune(box, own, {.keep_last = 1});
  engine.rekey(box, own, {.recipients = {directory / "own.pub"}});
  EXPECT_TRUE(fails(Failure::damaged, "no longer proven", [&] { gives_all_files(archive); }));
}

TEST_F(AnOpenArchive, TellsADroppedSnapshotFromDamage) {
  const Archive dropped(box, keys, first);
  engine.prune(box, keys, {.keep_last = 1});
  EXPECT_TRUE(fails(Failure::io, "has been dropped", [&] { all_of(dropped.open("scrap")); }));
  const Archive kept(box, keys);
  std::filesystem::rename(box / "packs", directory / "packs");
  EXPECT_TRUE(fails(Failure::damaged, "is missing", [&] { gives_all_files(kept); }));
  std::filesystem::rename(directory / "packs", box / "packs");
  EXPECT_TRUE(gives_all_files(kept));
}

TEST_F(AnOpenArchive, AChildOfForkReadsWhateverOtherThreadsWereReading) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "a child may inherit the locks of the sanitizer's allocator";
#endif
  const Archive archive(box, keys);
  const Reader busy = archive.open(name_of(2));
  // One thread keeps opening segments, and the other is nearly always in the caches.
  const std::jthread opening([&](const std::stop_token& stop) {
    while (!stop.stop_requested() && gives_all_files(archive)) {
    }
  });
  const std::jthread looking([&](const std::stop_token& stop) {
    for (std::array<std::uint8_t, 1> byte{}; !stop.stop_requested();) {
      busy.read(0, byte);
    }
  });
  // And one is nearly always in libgcrypt.
  const std::jthread hashing([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      sha256({bytes_of("busy")});
    }
  });
  for (int round = 0; round < 200; ++round) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(30);
      _exit(gives_all_files(archive) ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    ASSERT_EQ(status, 0) << round;
  }
}

}  // namespace
}  // namespace counterchain::test
