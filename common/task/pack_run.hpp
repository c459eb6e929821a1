#pragma once

#include "common/base/beneath.hpp"
#include "common/task/result.hpp"

namespace counterchain {

// Of a node's files. A worker may have none.
Beneath open_root(const std::string& root, Failure failure);

// Throws if the node serves other users.
void require_leave_to_create(const NodeRoot& root);
// Throws unless it lies in a directory with a temporary name.
void require_staged(std::string_view path);

// Cuts a task with a pack into tasks of segments, and does all their reading and writing. They
// may run anywhere, but their results must be taken in order.
class PackRun {
 public:
  virtual ~PackRun() = default;

  // Its data lasts only until the next call.
  virtual std::optional<Task> next() = 0;
  virtual void take(const Piece& segment, const Result& result) = 0;
  virtual Result finish() = 0;
};

// The task must outlive them. `share` is as for SegmentCursor::task_size().
std::unique_ptr<PackRun> start_pack(const Task& task, std::uint64_t share);
std::unique_ptr<PackRun> start_writing_pack(const Task& task, std::uint64_t share);
std::unique_ptr<PackRun> start_reading_pack(const Task& task);

// The files of one such task, as far as its node may reach them.
class PackFiles {
 public:
  explicit PackFiles(const Pack& pack);

  File open_pack();
  File open_pack_to_write() { return open_to_write(root_, pack_.file, 0666); }
  Beneath& tree();
  // If not, that throws.
  bool has_tree();
  // Empty unless the task asks for it, and the tree is there.
  Bytes view();

  // These are for any thread, with its own copy of tree().
  File open_source(Beneath& files, const Part& part) const;
  File open_to_write(Beneath& directory, const std::string& path, mode_t mode) const;
  // Whether that source is still as the part describes it.
  CellResult::Source state_of(const File& source, const Part& part) const;

 private:
  const Pack& pack_;
  bool is_worker_ = pack_.root->is_worker;
  Beneath root_;
  std::optional<Beneath> tree_;
};

}  // namespace counterchain
