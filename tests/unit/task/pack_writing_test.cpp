#include "tests/unit/task/with_pack.hpp"

namespace counterchain::test {
namespace {

class WritingPacks : public WithPack {
 protected:
  // As it would be sent if it had been stored before.
  Part unchanged(const std::string& name, ByteView content) const {
    Part part = source(name, content);
    part.cells[0].print = print_of(print_keys.view(), content);
    return part;
  }

  static std::vector<CellResult::Source> sources_in(const Result& result) {
    std::vector<CellResult::Source> all(result.cells.size());
    std::ranges::transform(result.cells, all.begin(), &CellResult::source);
    return all;
  }
};

TEST_F(WritingPacks, CellsLieEndToEndWhateverTheModeAndTheSegments) {
  const std::vector<Bytes> files{seeded_bytes(1, 1), seeded_bytes(63, 2), seeded_bytes(1024, 3),
                                 seeded_bytes(577, 4)};
  std::vector<Part> parts;
  Bytes all;
  for (const Bytes& content : files) {
    parts.push_back(source(std::to_string(parts.size()), content, 400));
    append(all, content);
  }
  for (const Mode& mode : modes()) {
    for (const std::uint64_t segment_size : {64, 80, 1088, 4096}) {
      SCOPED_TRACE(std::string(mode.name) + " " + std::to_string(segment_size));
      settings = {{.mode = std::string(mode.name)}, segment_size};
      EXPECT_THAT(seal({.parts = parts}).faults, testing::IsEmpty());
      EXPECT_EQ(plaintext(), all);
      EXPECT_EQ(stored_size, std::filesystem::file_size(scratch / file));
    }
  }
}

TEST_F(WritingPacks, SegmentsThatAreSealedAtOnceGiveTheSamePlaintext) {
  const Bytes content = seeded_bytes(9001, 1);
  for (const unsigned processes : {1, 3}) {
    for (const std::size_t cell_size : {100, 5000}) {
      settings = {{.cipher = "3des", .mode = processes == 1 ? "cbc" : "cc", .processes = processes},
                  128};
      EXPECT_THAT(seal({.parts = {source("file", content, cell_size)}}).faults, testing::IsEmpty());
      EXPECT_EQ(plaintext(), content);
    }
  }
}

TEST_F(WritingPacks, ACellIsAFrameOnlyIfThatIsSmallerAndItsFingerprintIsOfItsContent) {
  const Bytes text = compressible(1000, 1);
  const Bytes noise = seeded_bytes(1000, 2);
  seal({.parts = {source("text", text), source("noise", noise)}, .compression = 1});
  EXPECT_LT(placed.at(0).cells[0].stored_length, 300);
  EXPECT_EQ(placed.at(0).cells[0].print, print_of(print_keys.view(), text));
  EXPECT_EQ(copy_of(ByteView(plaintext()).subspan(placed.at(1).cells[0].pack_offset)), noise);
  seal({.parts = {source("text", text)}});
  EXPECT_EQ(plaintext(), text);
}

TEST_F(WritingPacks, ACellWithItsOldFingerprintIsLeftOut) {
  const Part same = unchanged("same", seeded_bytes(100, 1));
  Part edited = source("edited", bytes_of("new"));
  edited.cells[0].print = same.cells[0].print;
  seal({.parts = {same, edited, same}});
  EXPECT_EQ(text_of(plaintext()), "new");
  EXPECT_EQ(seal({.parts = {same}}).cells.at(0).print, same.cells[0].print);
  EXPECT_EQ(stored_size, 0);
}

TEST_F(WritingPacks, OneByteEndsAPackWhoseLastCellsAreLeftOutAfterAWholeSegment) {
  const Part same = unchanged("same", seeded_bytes(100, 1));
  for (const char* mode : {"cc", "ctr"}) {
    for (const std::size_t size : {127, 128, 129}) {
      settings.scheme.mode = mode;
      Bytes content = seeded_bytes(size, 2);
      seal({.parts = {source("new", content), same}});
      EXPECT_THAT(read(Operation::verify, placed, true).faults, testing::IsEmpty());
      EXPECT_THAT(read(Operation::open, placed).faults, testing::IsEmpty());
      EXPECT_EQ(restored("new"), content);
      content.resize(size == 128 ? 129 : size);
      EXPECT_EQ(plaintext(), content) << mode << size;
    }
  }
}

TEST_F(WritingPacks, NoCellIsTakenOnceThePackHasTheSizeWanted) {
  const Bytes content = seeded_bytes(640, 1);
  const std::vector parts{unchanged("same", content), source("new", content, 64)};
  for (const auto& [wanted, cells] : {std::pair(1, 1), {128, 2}, {129, 3}, {641, 10}}) {
    EXPECT_EQ(
        seal({.parts = parts, .size_wanted = static_cast<std::uint64_t>(wanted)}).cells.size(),
        1 + cells);
    EXPECT_EQ(plaintext(), copy_of(ByteView(content).first(64 * cells))) << wanted;
  }
  // It counts what is stored.
  EXPECT_EQ(
      seal({.parts = {source("zeros", Bytes(5000), 1000)}, .compression = 1, .size_wanted = 500})
          .cells.size(),
      5);
}

TEST_F(WritingPacks, WithoutAFileOnlyTheFingerprintsAreTaken) {
  const Result result = run({.parts = {source("new", bytes_of("new"))}});
  EXPECT_THAT(result.cells,
              testing::ElementsAre(testing::FieldsAre(
                  CellResult::Source::steady, 0, print_of(print_keys.view(), bytes_of("new")))));
  EXPECT_THAT(scratch.names(), testing::ElementsAre("new"));
}

TEST_F(WritingPacks, ASourceThatHasMovedOrGoneHoldsBackNoOther) {
  const std::vector parts{source("grown", bytes_of("abcd"), 2),
                          source("cut", bytes_of("efghij"), 2), source("gone", bytes_of("kl")),
                          source("sound", bytes_of("mn"))};
  write_file(scratch / "grown", bytes_of("abcd+"));
  write_file(scratch / "cut", bytes_of("efg"));
  std::filesystem::remove(scratch / "gone");
  const Result result = seal({.parts = parts});
  using enum CellResult::Source;
  EXPECT_THAT(sources_in(result),
              testing::ElementsAre(steady, moved, steady, unread, unread, unread, steady));
  EXPECT_THAT(result.faults,
              testing::ElementsAre(testing::FieldsAre(
                  Fault::Kind::source, 2, 0, testing::HasSubstr("gone"), ErrorCode::no_such_file)));
  EXPECT_EQ(text_of(plaintext()), "abcdefmn");
}

TEST_F(WritingPacks, AMoveShowsAlsoInAPartThatIsLeftUnfinished) {
  const Part part = source("grown", bytes_of("abcd"), 2);
  write_file(scratch / "grown", bytes_of("abcd+"));
  EXPECT_THAT(sources_in(seal({.parts = {part}, .size_wanted = 1})),
              testing::ElementsAre(CellResult::Source::moved));
}

TEST_F(WritingPacks, RangesOfAnotherPackAreCopiedOnlyIfTheyAreAuthentic) {
  const Bytes content = seeded_bytes(300, 1);
  seal({.parts = {source("file", content)}});
  spoil_segment(3);
  Part old{file, {{10, 100}, {120, 5}, {290, 10}}, {stored_size}, header};
  settings.segment_size = 80;
  EXPECT_THAT(seal({.parts = {old}}).faults, testing::IsEmpty());
  Bytes live;
  for (const Cell& cell : old.cells) {
    append(live, ByteView(content).subspan(cell.offset, cell.length));
  }
  EXPECT_EQ(plaintext(), live);
  for (const Cell& bad : {Cell{190, 3}, Cell{299, 2}, Cell{1000, 1}}) {
    old.cells = {bad};
    EXPECT_THAT(seal({.parts = {old}}).faults,
                testing::ElementsAre(
                    testing::Field(&Fault::cause, testing::HasSubstr("fails authentication"))));
    EXPECT_EQ(stored_size, 0);
  }
}

}  // namespace
}  // namespace counterchain::test
