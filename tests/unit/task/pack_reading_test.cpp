#include "tests/unit/task/with_pack.hpp"

namespace counterchain::test {
namespace {

class ReadingPacks : public WithPack {
 protected:
  ReadingPacks() { seal({.parts = sources, .compression = 1}); }

  Bytes noise = seeded_bytes(256, 1);
  Bytes text = [] {
    Bytes two_cells = compressible(1000, 2);
    append(two_cells, compressible(1000, 3));
    return two_cells;
  }();
  // The first fills four segments, and each of the second's frames lies in several.
  std::vector<Part> sources{source("noise", noise), source("text", text, 1000),
                            source("end", bytes_of("end"))};
};

TEST_F(ReadingPacks, CellsComeBackAcrossSegmentsInEveryMode) {
  for (const Mode& mode : modes()) {
    for (const std::uint64_t segment_size : {64, 4096}) {
      SCOPED_TRACE(std::string(mode.name) + " " + std::to_string(segment_size));
      settings = {{.mode = std::string(mode.name)}, segment_size};
      seal({.parts = sources, .compression = 1});
      for (const Operation operation : {Operation::verify, Operation::compare, Operation::open}) {
        EXPECT_THAT(read(operation, placed).faults, testing::IsEmpty());
      }
      EXPECT_TRUE(restored("noise") == noise && restored("text") == text);
      EXPECT_EQ(text_of(restored("end")), "end");
    }
  }
}

TEST_F(ReadingPacks, OneCellMayServeTwoFiles) {
  const Cell raw = placed[0].cells[0];
  const Cell frame = placed[1].cells[0];
  Cell later = frame;
  later.offset = 1000;
  EXPECT_THAT(
      read(Operation::open, {{"a", {raw}}, {"b", {raw}}, {"c", {frame}}, {"d", {later}}}).faults,
      testing::IsEmpty());
  EXPECT_TRUE(restored("a") == noise && restored("b") == noise);
  Bytes expected = copy_of(ByteView(text).first(1000));
  EXPECT_EQ(restored("c"), expected);
  expected.insert(expected.begin(), 1000, 0);
  EXPECT_EQ(restored("d"), expected);
}

TEST_F(ReadingPacks, OnlyTheSegmentsOfTheCellsAreReadUnlessAllAreAskedFor) {
  spoil_segment(3);
  spoil_segment(5);
  const std::vector<Part> around{{"start", {{0, 192, 192}}}, placed[2]};
  EXPECT_THAT(read(Operation::open, around).faults, testing::IsEmpty());
  EXPECT_EQ(text_of(restored("end")), "end");
  EXPECT_THAT(read(Operation::verify, {}, true).faults,
              testing::ElementsAre(is_forged(192, 64), is_forged(320, 64)));
}

TEST_F(ReadingPacks, ADamagedSegmentCostsItsOwnBytesOrAllOfAFrame) {
  spoil_segment(1);
  spoil_segment(5);
  EXPECT_THAT(read(Operation::open, placed).faults,
              testing::ElementsAre(is_forged(64, 64), is_forged(320, 64)));
  std::ranges::fill(MutableBytes(noise).subspan(64, 64), 0);
  EXPECT_EQ(restored("noise"), noise);
  std::ranges::fill(MutableBytes(text).first(1000), 0);
  EXPECT_EQ(restored("text"), text);
}

TEST_F(ReadingPacks, AFrameThatIsNotItsCellsIsDamageThoughItIsAuthentic) {
  const Cell sound = placed[1].cells[0];
  std::array cells{sound, sound, sound, sound};
  --cells[0].length;
  ++cells[1].length;
  --cells[2].stored_length;
  --cells[3].pack_offset;
  for (const Cell& cell : cells) {
    for (const Operation operation : {Operation::verify, Operation::open}) {
      EXPECT_THAT(
          read(operation, {{"bad", {cell}}, placed[2]}).faults,
          testing::ElementsAre(is_forged(cell.pack_offset, cell.stored_length, "does not expand")));
    }
    EXPECT_THAT(restored("bad"), testing::IsEmpty());
    EXPECT_EQ(text_of(restored("end")), "end");
  }
}

TEST_F(ReadingPacks, APackThatIsCutOrGoneFailsWhereItIsMissing) {
  std::filesystem::resize_file(scratch / file, Geometry(container_of(header)).stored_start(3) + 1);
  EXPECT_THAT(read(Operation::open, {placed[0]}).faults, testing::ElementsAre(is_forged(192, 64)));
  std::filesystem::remove(scratch / file);
  EXPECT_THAT(read(Operation::open, {placed[0]}).faults,
              testing::AllOf(testing::SizeIs(4),
                             testing::Each(testing::Field(&Fault::kind, Fault::Kind::unreadable))));
}

TEST_F(ReadingPacks, AComparisonFindsAWrongFingerprintOrWrongBytesButNoLaterEdit) {
  std::vector<Part> parts{placed[0]};
  parts[0].cells[0].print[0] ^= 1;
  EXPECT_THAT(read(Operation::compare, parts).faults,
              testing::ElementsAre(is_forged(0, 256, "does not hold what was read")));
  const FileStamp edited = source("noise", Bytes(300)).stamp;
  EXPECT_THAT(read(Operation::compare, placed).faults, testing::IsEmpty());
  placed[0].stamp = edited;
  EXPECT_THAT(read(Operation::compare, placed).faults,
              testing::ElementsAre(is_forged(0, 256, "differs from")));
}

}  // namespace
}  // namespace counterchain::test
