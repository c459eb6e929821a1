#include <random>
#include <thread>

#include "tests/unit/engine/fixture.hpp"

namespace counterchain::test {
namespace {

class Reading : public WithKeys {
 protected:
  static Bytes read(const Reader& reader, std::uint64_t offset, std::size_t size) {
    Bytes bytes(size);
    bytes.resize(reader.read(offset, bytes));
    return bytes;
  }

  Bytes part(std::uint64_t offset, std::size_t size) const {
    const ByteView rest = ByteView(plain).subspan(std::min(offset, plain.size()));
    return copy_of(rest.first(std::min(size, rest.size())));
  }
};

TEST_F(Reading, AnyRangeOfAnySizeOfFileInAnyKindOfMode) {
  for (const char* mode : {"cc", "ctr", "cbc", "gcm"}) {
    for (const std::size_t size : {0UL, 1UL, small_segment, small_segment + 1, 3 * small_segment}) {
      plain = seeded_bytes(size, size);
      const Bytes bytes = sealed(plain, {.mode = mode});
      const Reader reader(Source::memory(bytes), keys);
      for (const std::uint64_t offset : {0UL, 1UL, small_segment - 1, size, size + 1, UINT64_MAX}) {
        for (const std::size_t count : {0UL, 2UL, small_segment, 4 * small_segment}) {
          EXPECT_EQ(read(reader, offset, count), part(offset, count)) << mode << " " << size;
        }
      }
      EXPECT_EQ(reader.size(), size);
    }
  }
}

TEST_F(Reading, EightThreadsShareOneReader) {
  plain = seeded_bytes(40 * small_segment, 2);
  write_file(directory / "sealed", sealed(plain));
  const Reader reader(directory / "sealed", keys);
  std::vector<std::jthread> threads(8);
  for (std::size_t seed = 0; seed < threads.size(); ++seed) {
    threads[seed] = std::jthread([&, seed] {
      std::mt19937_64 random(seed);
      for (int round = 0; round < 200; ++round) {
        const std::uint64_t offset = random() % reader.size();
        const std::size_t size = random() % (3 * small_segment);
        EXPECT_EQ(read(reader, offset, size), part(offset, size));
      }
    });
  }
}

TEST_F(Reading, SmallStepsReadEachSegmentOnce) {
  const Bytes bytes = sealed(plain);
  std::uint64_t fetched = 0;
  const Reader reader(Source::seekable(bytes.size(),
                                       [&](std::uint64_t offset, MutableBytes out) {
                                         copy_bytes(ByteView(bytes).subspan(offset, out.size()),
                                                    out);
                                         fetched += out.size();
                                       }),
                      keys);
  for (std::uint64_t offset = 0; offset < plain.size(); offset += 100) {
    EXPECT_EQ(read(reader, offset, 100), part(offset, 100));
  }
  EXPECT_EQ(fetched, bytes.size());
}

TEST_F(Reading, DamageFailsOnlyTheReadsThatMeetIt) {
  Bytes bytes = sealed(plain);
  bytes[2 * small_segment] ^= 1;
  const Reader reader(Source::memory(bytes), keys);
  EXPECT_TRUE(fails(Failure::damaged, "segment 1 (plaintext bytes 4096-8191)",
                    [&] { read(reader, small_segment - 1, 2); }));
  EXPECT_EQ(read(reader, 0, small_segment), part(0, small_segment));
  EXPECT_EQ(read(reader, 2 * small_segment, mebibyte), part(2 * small_segment, mebibyte));
}

TEST_F(Reading, NoFileThatWasCutOrExtendedHasASizeOrAnEnd) {
  plain.resize(2 * small_segment);
  const Bytes whole = sealed(plain);
  const std::size_t stride = sealed(Bytes(3 * small_segment)).size() - whole.size();
  for (const std::size_t size : {whole.size() - 2 * stride, whole.size() - stride, whole.size() - 1,
                                 whole.size() + 1, whole.size() + stride}) {
    Bytes bytes = whole;
    bytes.resize(size);
    const Reader reader(Source::memory(bytes), keys);
    EXPECT_TRUE(fails(Failure::damaged, "is damaged", [&] { reader.size(); })) << size;
    EXPECT_TRUE(fails(Failure::damaged, "is damaged", [&] { read(reader, mebibyte, 1); })) << size;
  }
}

// A large segment is opened in one pass, and is wiped when that fails.
TEST_F(Reading, ALargeSegmentThatFailsIsStillDiagnosed) {
  Bytes bytes;
  engine.seal(Source::memory(plain), Sink::memory(bytes), keys);
  EXPECT_EQ(read(Reader(Source::memory(bytes), keys), 0, mebibyte), plain);
  append(bytes, Bytes(32));
  EXPECT_TRUE(
      fails(Failure::damaged, "was extended", [&] { Reader(Source::memory(bytes), keys).size(); }));
}

TEST_F(Reading, RefusesWhatItCannotRead) {
  const Bytes bytes = sealed(plain);
  write_file(directory / "empty", {});
  EXPECT_TRUE(fails(Failure::usage, "cannot seek", [&] { Reader(trickling(bytes), keys).size(); }));
  EXPECT_TRUE(
      fails(Failure::damaged, "is empty", [&] { Reader(directory / "empty", keys).size(); }));
  EXPECT_TRUE(fails(Failure::wrong_key, "wrong key",
                    [&] { Reader(Source::memory(bytes), other_keys).size(); }));
}

}  // namespace
}  // namespace counterchain::test
