#include <gtest/gtest.h>

#include <random>

#include <algorithm>
#include "common/format/pack/compression.hpp"
#include "common/wire/messages.hpp"
#include "tests/support/data.hpp"

namespace counterchain::test {
namespace {

Pack sound_pack(Operation operation) {
  return {.operation = operation,
          .file = "packs/new",
          .header = seeded_bytes(20, 1),
          .plaintext_size = 30,
          .stored_size = 300,
          .tree = "source",
          .parts = {{"a", {{0, 100, 10, 0, 0, {1}}, {100, 10, 10, 0, 10, {2}}}, {110, -5}},
                    {"b",
                     {{7, 10, 10, 0, 20}},
                     {17, 5},
                     {seeded_bytes(20, 2), Secret(seeded_bytes(32, 3))}}},
          .print_keys = Secret(seeded_bytes(print_keys_size, 4)),
          .compression = -3,
          .size_wanted = 25,
          .is_read_whole = true};
}

Frames frames_for(const Pack& pack) { return encode({1, 2, 3}, {.key = Secret(32), .work = pack}); }

// Empty if it is accepted.
std::string refusal_of_pack(const Frames& frames) {
  const auto request = decode_request(frames);
  const auto* reply = std::get_if<Reply>(&request);
  return reply == nullptr ? "" : std::get<Error>(reply->outcome).what();
}

// It leaves out the second cell of that pack.
Result sound_sealing() {
  using enum CellResult::Source;
  return {.size = 30,
          .cells = {{steady, 24, {9}}, {moved, 0, {2}}, {steady, 10, {8}}},
          .stored_size = 200};
}

bool fits_after_the_wire(const Frames& reply, const Pack& pack = sound_pack(Operation::seal)) {
  return fits(std::get<Result>(std::get<Reply>(decode_response(reply)).outcome), {.work = pack});
}

TEST(PackMessages, EveryFieldSurvivesTheWireAndNoKeyIsInTheDataFrame) {
  const Pack sent = sound_pack(Operation::compare);
  const Frames frames = frames_for(sent);
  const Pack got = std::get<Pack>(std::get<TaskRequest>(decode_request(frames)).task.work);
  const auto fields = [](const Pack& pack) {
    return std::tie(pack.operation, pack.file, pack.header, pack.plaintext_size, pack.stored_size,
                    pack.tree, pack.print_keys, pack.compression, pack.size_wanted,
                    pack.is_read_whole);
  };
  EXPECT_TRUE(fields(got) == fields(sent));
  EXPECT_TRUE(std::ranges::equal(got.parts, sent.parts, [](const Part& a, const Part& b) {
    return a.path == b.path && a.cells == b.cells && a.stamp == b.stamp &&
           a.sealed.bytes == b.sealed.bytes && a.sealed.file_key == b.sealed.file_key;
  }));
  for (const Secret& key : {sent.print_keys, sent.parts[1].sealed.file_key}) {
    EXPECT_EQ(text_of(frames.data.bytes()).find(text_of(key.view())), std::string_view::npos);
  }
}

TEST(PackMessages, ATaskWithABadFieldIsRefused) {
  const std::vector<std::pair<const char*, void (*)(Pack&)>> faults{
      {"operation", [](Pack& pack) { pack.operation = static_cast<Operation>(4); }},
      {"pack", [](Pack& pack) { pack.plaintext_size = max_pack_size + max_cell_size + 1; }},
      {"pack", [](Pack& pack) { pack.stored_size = 1ULL << 62; }},
      {"pack", [](Pack& pack) { pack.size_wanted = 0; }},
      {"pack", [](Pack& pack) { pack.size_wanted = max_pack_size + max_cell_size + 1; }},
      {"pack", [](Pack& pack) { pack.compression = least_compression - 1; }},
      {"pack", [](Pack& pack) { pack.compression = max_compression + 1; }},
      {"pack", [](Pack& pack) { pack.tree.resize(16 * mebibyte); }},
      {"key for fingerprints", [](Pack& pack) { pack.print_keys = Secret(print_keys_size - 1); }},
      {"number of cells", [](Pack& pack) { pack.parts.clear(); }},
      {"number of cells", [](Pack& pack) { pack.parts[0].cells.clear(); }},
      {"number of cells",
       [](Pack& pack) { pack.parts[0].cells.assign(max_cells_in_task, {0, 1, 1}); }},
      {"cell", [](Pack& pack) { pack.parts[0].cells[0].length = 0; }},
      {"cell", [](Pack& pack) { pack.parts[0].cells[0].length = max_cell_size + 1; }},
      {"cell", [](Pack& pack) { pack.parts[0].cells[0].offset = 1ULL << 63; }},
  };
  for (const Operation operation : {Operation::seal, Operation::compare}) {
    EXPECT_EQ(refusal_of_pack(frames_for(sound_pack(operation))), "");
    for (const auto& [field, spoil] : faults) {
      Pack pack = sound_pack(operation);
      spoil(pack);
      EXPECT_EQ(refusal_of_pack(frames_for(pack)), std::string("the task has a bad ") + field);
    }
  }
}

TEST(PackMessages, ACellThatIsReadLiesInItsPackAndInOrder) {
  for (const Operation operation : {Operation::open, Operation::verify, Operation::compare}) {
    for (const Cell& cell : {Cell{7, 10, 0, 0, 20}, Cell{7, 9, 10, 0, 20}, Cell{7, 10, 10, 0, 21},
                             Cell{7, 10, 10, 0, UINT32_MAX}, Cell{7, 10, 10, 0, 9}}) {
      Pack pack = sound_pack(operation);
      pack.parts[1].cells = {cell};
      EXPECT_EQ(refusal_of_pack(frames_for(pack)), "the task has a bad place of a cell");
    }
  }
  EXPECT_EQ(refusal_of_pack(frames_for({.operation = Operation::verify, .is_read_whole = true})),
            "");
}

TEST(PackMessages, EachSourcePackNeedsItsKey) {
  Pack keyless = sound_pack(Operation::seal);
  keyless.parts[1].sealed = {};
  EXPECT_EQ(
      refusal_of_pack({frames_for(keyless).header, frames_for(sound_pack(Operation::seal)).data}),
      "the task has a bad number of keys");
}

TEST(PackMessages, AGarbledTaskIsRefusedOrHasCellsThatAreSafeToRead) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 3000; ++round) {
    const Frames frames = frames_for(sound_pack(Operation::open));
    frames.data.bytes()[random() % frames.data.size()] = static_cast<std::uint8_t>(random());
    const auto request = decode_request(frames);
    if (const auto* accepted = std::get_if<TaskRequest>(&request)) {
      const auto& pack = std::get<Pack>(accepted->task.work);
      for (const Part& part : pack.parts) {
        EXPECT_TRUE(std::ranges::all_of(part.cells, [&](const Cell& cell) {
          return cell.stored_length <= cell.length && cell.length <= max_cell_size &&
                 cell.pack_end() <= pack.plaintext_size;
        })) << round;
      }
    }
  }
}

TEST(PackMessages, AResultsCellsSurviveTheWire) {
  const auto got = std::get<Result>(
      std::get<Reply>(decode_response(encode(Reply{{}, sound_sealing()}))).outcome);
  const auto fields = [](const CellResult& cell) {
    return std::tie(cell.source, cell.stored_length, cell.print);
  };
  EXPECT_TRUE(std::ranges::equal(got.cells, sound_sealing().cells, {}, fields, fields));
  EXPECT_EQ(got.stored_size, 200);
}

TEST(PackMessages, AResultThatNoSealingGivesDoesNotFit) {
  const std::vector<void (*)(Result&)> faults{
      [](Result& result) { result.forged = true; },
      [](Result& result) { ++result.size; },
      [](Result& result) { result.stored_size = 0; },
      [](Result& result) { result = {.size = result.size}; },
      [](Result& result) { result.cells.emplace_back(CellResult::Source::unread); },
      [](Result& result) { result.cells[1].source = static_cast<CellResult::Source>(4); },
      [](Result& result) { result.cells[2].stored_length = 11; },
      // Left out though it is new, and stored though it is old or unread.
      [](Result& result) { result.cells[2].stored_length = 0; },
      [](Result& result) { result.cells[0].print = {1}; },
      [](Result& result) { result.cells[2].source = CellResult::Source::unread; },
      // It has gone on beyond the size wanted.
      [](Result& result) { result.cells[0].stored_length = 25; },
  };
  EXPECT_TRUE(fits_after_the_wire(encode(Reply{{}, sound_sealing()})));
  for (std::size_t number = 0; number < faults.size(); ++number) {
    Result result = sound_sealing();
    faults[number](result);
    EXPECT_FALSE(fits_after_the_wire(encode(Reply{{}, result}))) << number;
  }
  Pack dry_run = sound_pack(Operation::seal);
  dry_run.file.clear();
  EXPECT_FALSE(fits_after_the_wire(encode(Reply{{}, sound_sealing()}), dry_run));
  Frames cut = encode(Reply{{}, sound_sealing()});
  cut.data = cut.data.part(0, sizeof(CellResult) - 1);
  EXPECT_THROW(fits_after_the_wire(cut), Error);
}

}  // namespace
}  // namespace counterchain::test
