// An input is the text of a snapshot, of a record of the journal or of an index of format 1, or
// else the zstd frame of a snapshot's file.

#include <set>

#include <map>
#include "common/base/beneath.hpp"
#include "tests/fuzz/fuzz.hpp"
#include "tests/fuzz/sealed_file.hpp"

namespace counterchain::fuzz {
namespace {

Index index_in(ByteView text, IndexKind kind) {
  MemoryInput input(text);
  return IndexReader(input, kind).rest();
}

Index snapshot_in(const Content& frame) {
  static const KeyedHeader header = create_header(small_header(), {.keys = {UserKey(run_key)}});
  return IndexFile(sealed_file(header, frame), run_key, IndexKind::snapshot, {}).reader.rest();
}

Bytes text_for(const Index& index, IndexKind kind) {
  Bytes text;
  write_index(index, kind, [&](ByteView more) { append(text, more); });
  return text;
}

void check_tree(const Index& index) {
  std::set<std::string_view> directories{""};
  std::set<std::string_view> paths;
  for (const IndexEntry& entry : index.entries) {
    const auto [directory, name] = split_last_name(entry.path);
    require(directories.contains(directory), "an entry lies in a directory that came before it");
    require(name != ".." && entry.path == normal_path(entry.path), "a path leads only down");
    require(paths.insert(entry.path).second, "no path comes twice");
    require(!S_ISLNK(entry.mode) || !entry.extras->target.empty(), "a link has a target");
    if (S_ISDIR(entry.mode)) {
      directories.insert(entry.path);
    }
  }
}

void check_cells(const Index& index) {
  std::map<std::uint32_t, const IndexEntry*> first_links;
  for (const IndexEntry& entry : index.entries) {
    for (std::uint64_t end = 0; const Cell& cell : entry.cells) {
      const std::uint64_t size = index.packs.at(cell.pack).size;
      require(cell.offset < entry.size && cell.length <= entry.size - cell.offset &&
                  cell.pack_offset < size && cell.stored_length <= size - cell.pack_offset,
              "a cell lies within its file and its pack");
      require(cell.stored_length != 0 && cell.stored_length <= cell.length &&
                  cell.length <= max_cell_size,
              "a cell fits the memory for one");
      require(cell.offset >= std::exchange(end, cell.end()), "cells come in order");
      require(cell.print == no_print || index.print_keys.size() == print_keys_size,
              "a fingerprint has keys");
    }
    const IndexEntry& first = *first_links.try_emplace(entry.link, &entry).first->second;
    require(entry.link == 0 || (first.type() == entry.type() && first.cells == entry.cells),
            "hard links are one file");
  }
}

// Returns its text.
Bytes check(const Index& index, IndexKind kind) {
  if (kind == IndexKind::snapshot) {
    check_tree(index);
  }
  check_cells(index);
  Bytes written = text_for(index, kind);
  require(text_for(index_in(written, kind), kind) == written, "what is written is read back");
  return written;
}

void test_text(ByteView text, IndexKind kind) {
  if (Index index; attempt([&] { index = index_in(text, kind); })) {
    // What format 1 allows must survive its migration.
    check(index, kind == IndexKind::journal ? kind : IndexKind::snapshot);
  }
}

void test_frame(ByteView frame) {
  if (Index index;
      attempt([&] { index = snapshot_in([&](const WriteBytes& write) { write(frame); }); })) {
    const Bytes text = check(index, IndexKind::snapshot);
    const Index back = snapshot_in(compressed([&](const WriteBytes& write) { write(text); }));
    require(text_for(back, IndexKind::snapshot) == text, "what is compressed is read back");
  }
}

void test(ByteView bytes) {
  if (text_of(bytes).starts_with("(\xb5/\xfd")) {
    test_frame(bytes);
    return;
  }
  for (const IndexKind kind : {IndexKind::snapshot, IndexKind::journal, IndexKind::format_one}) {
    test_text(bytes, kind);
  }
}

}  // namespace
}  // namespace counterchain::fuzz

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  counterchain::fuzz::test({data, size});
  return 0;
}
