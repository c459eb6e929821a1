#pragma once

#include "common/task/pack_run.hpp"
#include "common/task/segment_cursor.hpp"

namespace counterchain {

// Reads the cells of one part. It throws no error of the file's, but keeps it.
class SourceFile {
 public:
  SourceFile(const Part& part, PackFiles& files) : part_(part), files_(files) {}

  // From any thread, with its own copy of the tree. Reads all cells and closes the file, so that
  // the calls below need not wait.
  void fetch(Beneath& tree);

  // The cells come in their order. False if it is not read.
  bool read(const Cell& cell, MutableBytes out);
  // Closes it. Returns what holds for the last cell, if that was read.
  CellResult::Source end();

  // After that.
  Sighting& found() { return found_; }
  // Of opening it here, or zero.
  double opening_seconds() const { return opening_seconds_; }

 private:
  template <typename Step>
  void attempt(const Step& step);
  void open(Beneath& tree);
  void read_plaintext(std::uint64_t offset, MutableBytes out);

  const Part& part_;
  PackFiles& files_;
  File file_;
  double opening_seconds_ = 0;
  CellResult::Source state_ = CellResult::Source::steady;
  Sighting found_;
  // What is left of the cells that were fetched, end to end.
  std::optional<Buffer> fetched_;
  // If it is a pack. The plaintext is that of the segment before the cursor.
  std::unique_ptr<SegmentCursor> cursor_;
  Buffer plaintext_;
};

}  // namespace counterchain
