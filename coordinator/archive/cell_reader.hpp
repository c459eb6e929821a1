#pragma once

#include <mutex>

#include "coordinator/archive/sealed_files.hpp"

namespace counterchain {

// Reads a snapshot's files at any offset, with no job, for any thread. Damage is thrown.
class CellReader {
 public:
  // It is given a pack's number, on one thread at a time.
  using OpenPack = std::function<std::unique_ptr<InnerFile>(std::uint32_t)>;
  explicit CellReader(OpenPack open) : open_(std::move(open)) {}

  // All of `out` must lie within the file.
  void read(const IndexEntry& file, std::uint64_t offset, MutableBytes out);

 private:
  void read_stored(const Cell& cell, std::uint64_t offset, MutableBytes out);
  Buffer expanded(const Cell& cell, const IndexEntry& file);

  OpenPack open_;
  std::mutex mutex_;
  // The latest first.
  std::deque<std::pair<std::uint32_t, std::shared_ptr<InnerFile>>> packs_;
  std::deque<std::pair<Cell, Buffer>> cells_;
};

}  // namespace counterchain
