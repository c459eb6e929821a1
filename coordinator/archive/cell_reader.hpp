#pragma once

#include "coordinator/archive/sealed_files.hpp"
#include "coordinator/job/plaintext.hpp"
#include "coordinator/job/recent.hpp"

namespace counterchain {

// Reads a snapshot's files at any offset, with no job, for any thread, and in a child of fork().
// Damage is thrown. All of a process's readers share one limit on the packs that stay open.
class CellReader {
 public:
  // It is given a pack's number, on any thread that reads.
  using OpenPack = std::function<std::unique_ptr<InnerFile>(std::uint32_t)>;
  explicit CellReader(OpenPack open);
  CellReader(const CellReader&) = delete;
  CellReader& operator=(const CellReader&) = delete;
  ~CellReader();

  // All of `out` must lie within the file.
  void read(const IndexEntry& file, std::uint64_t offset, MutableBytes out);

 private:
  using OpenPacks = Recent<std::pair<const CellReader*, std::uint32_t>, std::shared_ptr<InnerFile>>;
  static OpenPacks& open_packs_of_process();

  void read_cell(const IndexEntry& file, const Cell& cell, std::uint64_t offset, MutableBytes out);
  void expand(const IndexEntry& file, const Cell& cell, MutableBytes out);
  void read_stored(const Cell& cell, std::uint64_t offset, MutableBytes out);
  // A pack's plaintext, from there to the end of that segment. It is never empty.
  Buffer rest_of_segment(std::uint32_t pack, std::uint64_t offset);

  OpenPack open_;
  OpenPacks& packs_ = open_packs_of_process();
  // Enough for as many threads to read in small steps, each in its own place.
  Recent<std::pair<std::uint32_t, std::uint64_t>, Buffer> segments_{32};
  Recent<Cell, Buffer> cells_{16};
};

}  // namespace counterchain
