#pragma once

#include <map>

#include "common/base/beneath.hpp"
#include "common/base/bulk_writer.hpp"
#include "common/task/result.hpp"
#include "common/task/segment_cursor.hpp"

namespace counterchain {

// Of a node's files. A worker may have none.
Beneath open_root(const std::string& root, Failure failure);

// Cuts a task with a pack into tasks of one segment, and is their storage. Those may run
// anywhere, but must be read in order, and written in order.
class PackRun final : public Storage {
 public:
  // The task must outlive it.
  explicit PackRun(const Task& task);

  bool has_next() const { return next_part_ < pack_.parts.size(); }
  Task next();
  // Once any output has been written.
  void take(const Piece& segment, const Result& result);
  Result finish();

  void read(std::uint64_t offset, MutableBytes out) override;
  void write(std::uint64_t offset, ByteView bytes) override;

 private:
  // Visits each part in that range of the plaintext, with the offset in its file and its share.
  template <typename Span, typename Visit>
  void each_part(std::uint64_t offset, Span bytes, const Visit& visit);
  const File& file_of(const Part& part);
  File open_to_write(Beneath& directory, const std::string& path, mode_t mode) const;
  void choose_how_to_sync();
  void close_written_part();
  bool read_source(const Part& part, std::uint64_t offset, MutableBytes out);
  void compare(const Part& part, std::uint64_t offset, ByteView opened);
  void read_pack(std::uint64_t offset, MutableBytes out);

  const Task& task_;
  const Pack& pack_;
  const PackRoot& pack_root_;
  SegmentCursor cursor_;
  Beneath root_;
  std::optional<Beneath> tree_;
  File pack_file_;
  File part_file_;
  std::optional<bool> syncs_each_;
  // On a worker that syncs its file system, which reports the errors since this was opened.
  File first_written_;
  // Of whichever of those is written.
  std::optional<BulkWriter> writer_;
  std::string_view part_path_;
  const Part* failed_part_ = nullptr;
  // The first that reaches beyond the segments handed out, and beyond those read or written.
  std::size_t next_part_ = 0;
  std::size_t unfinished_part_ = 0;
  // By their offset in the pack's file.
  std::map<std::uint64_t, Error> failed_reads_;
  Result result_;
};

}  // namespace counterchain
