#include "tests/unit/engine/fixture.hpp"

namespace counterchain::test {
namespace {

using Inspecting = WithKeys;

TEST_F(Inspecting, AHeaderIsReadWithoutAKey) {
  const Bytes file = sealed(plain, {.cipher = "des"});
  const Inspection found = engine.inspect(Source::memory(file));
  EXPECT_EQ(found.header.scheme.cipher, "des");
  EXPECT_EQ(found.header.segment_size, small_segment);
  EXPECT_THAT(found.header.slots, testing::SizeIs(1));
  EXPECT_EQ(found.weak, true);
  EXPECT_EQ(found.segments, 11U);
  EXPECT_EQ(engine.inspect(trickling(file)).segments, std::nullopt);
}

TEST_F(Inspecting, ASchemeThatThisBuildLacksIsStillShown) {
  Header header = engine.inspect(Source::memory(sealed(plain))).header;
  header.scheme.cipher = "unheard-of";
  const Bytes bytes = encode_header(header, Secret::random(file_key_size));
  const Inspection found = engine.inspect(Source::memory(bytes));
  EXPECT_EQ(found.header.scheme.cipher, "unheard-of");
  EXPECT_EQ(found.header_size, bytes.size());
  EXPECT_EQ(found.weak, std::nullopt);
}

TEST_F(Inspecting, StatusNeedsRemoteWorkersAndReportsOneThatIsDown) {
  EXPECT_TRUE(fails(Failure::usage, "needs workers", [&] { engine.status(); }));
  const auto workers = Engine({.placement = {.workers = "127.0.0.1:1", .insecure = true}}).status();
  ASSERT_EQ(workers.size(), 1U);
  EXPECT_FALSE(workers[0].reachable);
  EXPECT_NE(workers[0].problem, "");
}

}  // namespace
}  // namespace counterchain::test
