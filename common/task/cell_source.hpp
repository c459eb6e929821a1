#pragma once

#include "common/format/pack/compression.hpp"
#include "common/task/source_file.hpp"

namespace counterchain {

// Makes a pack's plaintext: reads each cell, leaves it out if it has its old fingerprint, and
// compresses the rest.
class CellSource {
 public:
  // The result gets the cells, the faults and the sightings.
  CellSource(const Pack& pack, PackFiles& files, Result& result);

  bool is_done() const { return part_ == pack_.parts.size() || size_ >= pack_.size_wanted; }
  // Works on the next cell at the front of `room`. Returns how much of that goes into the pack.
  std::size_t add_cell(MutableBytes room);

 private:
  void start_part();
  void end_part();

  const Pack& pack_;
  PackFiles& files_;
  Result& result_;
  std::optional<Compressor> compressor_;
  std::uint64_t size_ = 0;
  // The next cell.
  std::size_t part_ = 0;
  std::size_t cell_ = 0;
  // Its file, and any that have been fetched ahead.
  std::deque<SourceFile> sources_;
};

}  // namespace counterchain
