#include <thread>

#include "tests/unit/engine/fixture.hpp"

namespace counterchain::test {
namespace {

namespace fs = std::filesystem;

class EngineArchives : public WithKeys {
 protected:
  EngineArchives() {
    fs::create_directories(tree / "docs");
    write_file(tree / "big", big);
    write_file(tree / "docs/note", bytes_of("first"));
    // It ends in a hole.
    big.resize(9 * mebibyte);
    fs::resize_file(tree / "big", big.size());
  }

  ScratchDirectory scratch;
  fs::path tree = scratch / "tree";
  fs::path box = scratch / "box";
  fs::path out = scratch / "out";
  Bytes big = seeded_bytes(5 * mebibyte, 1);
};

TEST_F(EngineArchives, AreWrittenListedAndRestored) {
  std::uint64_t files = 0;
  const Control control{.file_progress = [&](std::uint64_t done, auto /*total*/) { files = done; }};
  EXPECT_EQ(engine.archive(tree, box, keys, {}, control).files, 2);
  EXPECT_EQ(files, 2);
  EXPECT_EQ(engine.archive(tree, box, keys, {.update = true}).files_unchanged, 2);
  std::vector<std::string> paths;
  engine.list(box, keys, [&](const ArchiveEntry& entry) { paths.push_back(entry.path); });
  EXPECT_THAT(paths, testing::ElementsAre("big", "docs", "docs/note"));
  EXPECT_TRUE(engine.verify(box, keys).damage.empty());
  Engine(on_local_workers(2)).extract(box, out, keys);
  EXPECT_TRUE(read_file(out / "big") == big);
}

TEST_F(EngineArchives, AMemberIsReadAnywhereByManyThreads) {
  engine.archive(tree, box, keys);
  const Reader reader(box, "big", keys);
  ASSERT_EQ(reader.size(), big.size());
  std::vector<std::jthread> threads;
  for (const std::size_t offset : {0, 2'097'000, 5'242'000, 9'437'000}) {
    threads.emplace_back([&, offset] {
      Bytes part(5000, 1);
      part.resize(reader.read(offset, part));
      EXPECT_EQ(part, copy_of(ByteView(big).subspan(
                          offset, std::min<std::size_t>(5000, big.size() - offset))));
    });
  }
  EXPECT_TRUE(fails(Failure::usage, "directory", [&] { Reader(box, "docs", keys).size(); }));
}

TEST_F(EngineArchives, DamageIsThrownWithItsReportOnceTheRestIsRestored) {
  engine.archive(tree, box, keys);
  for (const fs::directory_entry& pack : fs::directory_iterator(box / "packs")) {
    if (pack.file_size() > 2 * mebibyte) {
      fs::resize_file(pack, mebibyte);
    }
  }
  try {
    engine.extract(box, out, keys);
    FAIL();
  } catch (const IncompleteError& error) {
    EXPECT_EQ(error.failure(), Failure::damaged);
    EXPECT_EQ(error.report().damage.at(0).path, "big");
  }
  EXPECT_TRUE(fs::exists(out / "docs/note") && !fs::exists(out / "big"));
}

TEST_F(EngineArchives, ACancelledRunGoesOnAndAPassphraseIsAskedForOnce) {
  int asked = 0;
  const Keys words{.passphrase = [&] { return ++asked, typed("a long passphrase")(); },
                   .cost = cheap};
  std::stop_source stop;
  const Control control{stop.get_token(),
                        [&](auto /*done*/, auto /*total*/) { stop.request_stop(); }};
  EXPECT_THROW(engine.archive(tree, box, words, {}, control), Cancelled);
  engine.archive(tree, box, words);
  asked = 0;
  engine.archive(tree, box, words, {.force = true});
  engine.rekey(box, words, keys);
  EXPECT_EQ(asked, 2);
  EXPECT_TRUE(engine.verify(box, keys).damage.empty());
}

}  // namespace
}  // namespace counterchain::test
