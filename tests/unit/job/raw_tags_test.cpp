#include <gtest/gtest.h>

#include "coordinator/job/jobs.hpp"
#include "tests/support/data.hpp"
#include "tests/support/failure.hpp"
#include "tests/support/library_aead.hpp"
#include "tests/unit/job/plumbing.hpp"

namespace counterchain {
namespace {

TEST(RawTags, AStreamsTagIsFoundWhereverItsLastPieceEnds) {
  for (const char* mode : {"gcm", "ocb"}) {
    const RawMessage raw{Scheme({.mode = mode}), Secret(test::seeded_bytes(32, 1)), Bytes(12)};
    for (std::size_t size = 0; size < 100; ++size) {
      const Bytes plaintext = test::seeded_bytes(size, size);
      const Bytes message =
          test::library_message(raw.scheme, raw.key.view(), raw.iv, {}, plaintext);
      const auto decrypt = [&](ByteView bytes) {
        test::Plumbing from_a_pipe(bytes, 1);
        from_a_pipe.context.settings.task_size = 32;
        run_raw(raw, Direction::decrypt, from_a_pipe.context);
        return from_a_pipe.written();
      };
      EXPECT_EQ(decrypt(message), plaintext);
      EXPECT_TRUE(
          test::fails(Failure::damaged, "", [&] { decrypt(ByteView(message).first(size + 15)); }));
    }
  }
}

TEST(RawTags, EveryFlippedBitIsRefusedAndNothingReachesAPipe) {
  for (const char* mode : {"ccm", "gcm", "ocb"}) {
    RawMessage raw{Scheme({.mode = mode}), Secret(test::seeded_bytes(32, 1)),
                   test::seeded_bytes(12, 2), Padding::pkcs7, test::seeded_bytes(3, 3)};
    const Bytes plaintext = test::seeded_bytes(85, 4);
    Bytes message =
        test::library_message(raw.scheme, raw.key.view(), raw.iv, raw.associated_data, plaintext);
    const auto decrypt = [&](test::Plumbing& plumbing) {
      plumbing.context.settings.task_size = 16;
      run_raw(raw, Direction::decrypt, plumbing.context);
    };
    for (std::uint64_t seed = 0; seed < 4; ++seed) {
      test::Plumbing intact(message, seed);
      decrypt(intact);
      EXPECT_EQ(intact.written(), plaintext);
    }
    for (Bytes* bytes : {&message, &raw.iv, &raw.associated_data}) {
      for (std::size_t bit = 0; bit < 8 * bytes->size(); ++bit) {
        (*bytes)[bit / 8] ^= 1 << bit % 8;
        test::Plumbing plumbing(message, bit);
        ASSERT_TRUE(test::fails(Failure::damaged, "tag", [&] { decrypt(plumbing); })) << bit;
        ASSERT_TRUE(plumbing.context.output.seekable() || plumbing.written().empty());
        (*bytes)[bit / 8] ^= 1 << bit % 8;
      }
    }
  }
}

}  // namespace
}  // namespace counterchain
