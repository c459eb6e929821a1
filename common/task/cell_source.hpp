#pragma once

#include "common/format/pack/compression.hpp"
#include "common/task/pack_run.hpp"
#include "common/task/segment_cursor.hpp"

namespace counterchain {

// Makes a pack's plaintext: reads each cell, leaves it out if it has its old fingerprint, and
// compresses the rest.
class CellSource {
 public:
  // The result gets the cells and the faults.
  CellSource(const Pack& pack, PackFiles& files, Result& result);

  bool is_done() const { return part_ == pack_.parts.size() || size_ >= pack_.size_wanted; }
  // Works on the next cell at the front of `room`. Returns how much of that goes into the pack.
  std::size_t add_cell(MutableBytes room);

 private:
  CellResult::Source read(const Part& part, const Cell& cell, MutableBytes out);
  void read_plaintext(const Part& part, std::uint64_t offset, MutableBytes out);
  void note_fault(const Error& error);
  void end_part();

  const Pack& pack_;
  PackFiles& files_;
  Result& result_;
  std::optional<Compressor> compressor_;
  std::uint64_t size_ = 0;
  // The next cell, and its file.
  std::size_t part_ = 0;
  std::size_t cell_ = 0;
  File file_;
  bool has_failed_ = false;
  // If that is a pack. The plaintext is that of the segment before the cursor.
  std::optional<SegmentCursor> cursor_;
  Buffer plaintext_;
};

}  // namespace counterchain
