#pragma once

#include "coordinator/archive/index.hpp"
#include "coordinator/io/input.hpp"

namespace counterchain {

// An index as text, which docs/format.md describes.

enum class IndexKind {
  archive,
  // Lists the files of one pack, without their directories. A file's inode is its origin.
  journal,
};

// `write` gets the text a piece at a time.
void write_index(const Index& index, IndexKind kind, const std::function<void(ByteView)>& write);

// Anyone with a public key can write one, so all that is returned has been checked.
Index read_index(Input& text, IndexKind kind, const Caller& caller = {});

// From an archive's first line.
std::uint64_t read_generation(Input& text);

bool is_pack_name(std::string_view name);

}  // namespace counterchain
