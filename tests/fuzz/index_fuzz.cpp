// An input is the text of an archive's index, or of a record of its journal.

#include <set>

#include "common/base/beneath.hpp"
#include "coordinator/archive/index_text.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace counterchain::fuzz {
namespace {

Index index_in(ByteView text, IndexKind kind) {
  MemoryInput input(text);
  return read_index(input, kind);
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
    for (const Extent& extent : entry.extents) {
      const std::uint64_t size = index.packs.at(extent.pack).size;
      require(extent.offset < entry.size && extent.length <= entry.size - extent.offset &&
                  extent.pack_offset < size && extent.length <= size - extent.pack_offset,
              "an extent lies within its file and its pack");
    }
  }
}

void test(ByteView text, IndexKind kind) {
  Index index;
  if (!attempt([&] { index = index_in(text, kind); })) {
    return;
  }
  if (kind == IndexKind::archive) {
    check_tree(index);
  }
  const Bytes written = text_for(index, kind);
  require(text_for(index_in(written, kind), kind) == written, "what is written is read back");
}

}  // namespace
}  // namespace counterchain::fuzz

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  counterchain::fuzz::test({data, size}, counterchain::IndexKind::archive);
  counterchain::fuzz::test({data, size}, counterchain::IndexKind::journal);
  return 0;
}
