#include <sys/xattr.h>

#include "tests/unit/engine/fixture.hpp"

namespace counterchain::test {
namespace {

using Rekeying = WithKeys;

TEST_F(Rekeying, AnySizeFromMemoryOrAStreamGetsANewFileKey) {
  for (const std::size_t size : {0UL, 1UL, small_segment, 5 * small_segment + 1}) {
    plain = seeded_bytes(size, size);
    const Bytes old = sealed(plain, {.cipher = "des", .mode = "cbc"});
    for (const Source& source : {Source::memory(old), trickling(old)}) {
      Bytes fresh;
      EXPECT_EQ(engine.rekey(source, Sink::memory(fresh), keys, other_keys).bytes, size);
      EXPECT_EQ(opened(Source::memory(fresh), other_keys), plain);
      EXPECT_TRUE(fails(Failure::wrong_key, "", [&] { opened(Source::memory(fresh), keys); }));
      // The same scheme and segments, and yet another first block or tag.
      ASSERT_EQ(fresh.size(), old.size());
      EXPECT_NE(copy_of(ByteView(fresh).last(24)), copy_of(ByteView(old).last(24)));
    }
  }
}

TEST_F(Rekeying, AFileKeepsItsExtendedAttributes) {
  const std::string path = directory / "sealed";
  write_file(path, sealed(plain));
  if (setxattr(path.c_str(), "user.note", "kept", 4, 0) != 0) {
    GTEST_SKIP() << "this file system has none";
  }
  engine.rekey(path, keys, other_keys);
  std::string note(4, ' ');
  getxattr(path.c_str(), "user.note", note.data(), note.size());
  EXPECT_EQ(note, "kept");
}

TEST_F(Rekeying, AFileThatIsReplacedMeanwhileIsNotOverwritten) {
  const std::string path = directory / "sealed";
  write_file(path, sealed(plain));
  const Keys slow{.passphrase =
                      [&] {
                        write_file(path + ".new", bytes_of("tonight's backup"));
                        std::filesystem::rename(path + ".new", path);
                        return typed("words")();
                      },
                  .cost = cheap};
  EXPECT_TRUE(fails(Failure::io, "replaced meanwhile", [&] { engine.rekey(path, keys, slow); }));
  EXPECT_EQ(text_of(read_file(path)), "tonight's backup");
  EXPECT_THAT(directory.names(), testing::ElementsAre("sealed"));
}

}  // namespace
}  // namespace counterchain::test
