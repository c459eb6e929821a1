#pragma once

#include <fcntl.h>
#include <gmock/gmock.h>

#include "common/task/execute.hpp"
#include "common/task/segment_cursor.hpp"
#include "tests/support/data.hpp"

namespace counterchain::test {

// Runs tasks on one pack, in a directory that also has its sources and targets.
class WithPack : public testing::Test {
 protected:
  static Bytes compressible(std::size_t size, std::uint64_t seed) {
    Bytes bytes = seeded_bytes(size / 4, seed);
    bytes.resize(size);
    return bytes;
  }

  // A source, cut into cells of that size.
  Part source(const std::string& name, ByteView content,
              std::uint64_t cell_size = max_cell_size) const {
    write_file(scratch / name, content);
    Part part{name, {}, File::open(scratch / name, O_RDONLY).stamp()};
    for (std::uint64_t at = 0; at < content.size(); at += cell_size) {
      part.cells.push_back(
          {at, static_cast<std::uint32_t>(std::min(cell_size, content.size() - at))});
    }
    return part;
  }

  Result run(Pack pack) const {
    pack.header = header.bytes;
    pack.print_keys = print_keys;
    pack.root = &root;
    const Task task{
        .scheme = Scheme(settings.scheme), .key = header.file_key, .work = std::move(pack)};
    Result result = execute(task);
    EXPECT_TRUE(fits(result, task));
    return result;
  }

  // Into a new pack. `placed` then has the cells that are in it.
  Result seal(Pack pack) {
    header = create_header(settings, {.keys = {UserKey(Secret(key_size_in_text))}});
    file = pack.file = temporary_file_name();
    Result result = run(pack);
    placed.clear();
    plaintext_size = 0;
    stored_size = result.stored_size;
    auto got = result.cells.begin();
    for (const Part& part : pack.parts) {
      Part& own = placed.emplace_back(Part{part.path, {}, part.stamp});
      for (auto cell = part.cells.begin(); cell != part.cells.end() && got != result.cells.end();
           ++cell, ++got) {
        if (got->stored_length != 0) {
          own.cells.push_back(
              {cell->offset, cell->length, got->stored_length, 0, plaintext_size, got->print});
          plaintext_size += got->stored_length;
        }
      }
    }
    std::erase_if(placed, [](const Part& part) { return part.cells.empty(); });
    return result;
  }

  Result read(Operation operation, std::vector<Part> parts, bool is_read_whole = false) const {
    for (Part& part : parts) {
      if (operation == Operation::open) {
        part.path = temporary_file_name(part.path);
        write_file(scratch / part.path, {});
      }
    }
    return run({.operation = operation,
                .file = file,
                .plaintext_size = plaintext_size,
                .stored_size = stored_size,
                .parts = std::move(parts),
                .is_read_whole = is_read_whole});
  }

  // What opening has made of that part.
  Bytes restored(const std::string& name) const {
    return read_file(scratch / temporary_file_name(name));
  }

  // As that of any sealed file.
  Bytes plaintext() const {
    const Bytes bytes = read_file(scratch / file);
    Bytes all;
    for (SegmentCursor cursor(container_of(header), Operation::open);
         cursor.read_offset() < bytes.size();) {
      const ByteView rest = ByteView(bytes).subspan(cursor.read_offset());
      const ByteView stored = rest.first(std::min(rest.size(), cursor.full_size()));
      const Result result = execute(
          cursor.next(stored.size(), stored.size() == rest.size(), {Buffer::copied(stored)}));
      EXPECT_FALSE(result.forged);
      append(all, result.data.bytes());
    }
    return all;
  }

  void spoil_segment(std::uint64_t index) const {
    Bytes bytes = read_file(scratch / file);
    bytes.at(Geometry(container_of(header)).stored_start(index)) ^= 1;
    write_file(scratch / file, bytes);
  }

  static auto is_forged(std::uint64_t offset, std::uint64_t length,
                        const char* words = "fails authentication") {
    return testing::FieldsAre(Fault::Kind::forged, offset, length, testing::HasSubstr(words),
                              testing::_);
  }

  ScratchDirectory scratch;
  NodeRoot root{scratch.path(), false, [](std::uint64_t /*bytes*/) {}};
  Secret print_keys{seeded_bytes(print_keys_size, 1)};
  Header settings{.segment_size = 64};
  // Of the last pack.
  KeyedHeader header;
  std::string file;
  std::vector<Part> placed;
  std::uint32_t plaintext_size = 0;
  std::uint64_t stored_size = 0;
};

}  // namespace counterchain::test
