#include "common/base/bulk_writer.hpp"
#include "common/task/cell_source.hpp"

namespace counterchain {
namespace {

std::size_t longest_cell_in(const Pack& pack) {
  std::size_t longest = 0;
  for (const Part& part : pack.parts) {
    longest =
        std::max<std::size_t>(longest, std::ranges::max(part.cells, {}, &Cell::length).length);
  }
  return longest;
}

// Cells are read to where they will be sealed, so those that stay as they are, are never copied.
class PackWriting final : public PackRun {
 public:
  PackWriting(const Task& task, std::uint64_t share) : pack_(std::get<Pack>(task.work)) {
    result_.size = task.size();
    result_.view = files_.view();
    if (!pack_.file.empty()) {
      cursor_.emplace(container_of({pack_.header, task.key}), Operation::seal, task.kernel);
      task_size_ = cursor_->task_size(share);
      file_ = files_.open_pack_to_write();
    }
    memory_ = Buffer(margin + task_size_ + longest_cell_in(pack_) + margin);
  }

  std::optional<Task> next() override {
    const MutableBytes memory = memory_.bytes();
    copy_bytes(overwritten_, memory.subspan(begin_));
    overwritten_.clear();
    if (end_ - begin_ < task_size_) {
      copy_bytes(memory.subspan(begin_, end_ - begin_), memory.subspan(margin));
      end_ -= std::exchange(begin_, margin) - margin;
      while (end_ - begin_ < task_size_ && !cells_.is_done()) {
        end_ += cells_.add_cell(memory.subspan(end_));
      }
    }
    if (begin_ == end_) {
      if (!owes_last_segment_) {
        return std::nullopt;
      }
      // The cells that were still to come are all left out, and a last segment cannot be empty.
      memory[end_++] = 0;
    }
    const std::size_t size = std::min(end_ - begin_, task_size_);
    const std::size_t start = std::exchange(begin_, begin_ + size);
    owes_last_segment_ = begin_ != end_ || !cells_.is_done();
    overwritten_ = copy_of(memory.subspan(begin_, std::min(margin, end_ - begin_)));
    return cursor_->next(
        size, !owes_last_segment_,
        {.data = memory_.part(start, size), .room = memory.subspan(start - Payload::body_start)});
  }

  void take(const Piece& segment, const Result& result) override {
    if (!writer_) {
      writer_.emplace(file_).write(pack_.header, 0);
    }
    writer_->write(result.data.bytes(), segment.write_offset);
    result_.stored_size = segment.write_offset + result.data.size();
    result_.compute_seconds += result.compute_seconds;
    pack_.root->advance(0);
  }

  Result finish() override {
    if (writer_) {
      if (pack_.root->is_worker) {
        file_.sync();
        file_.leave_cache();
      }
      file_.close();
    }
    return std::move(result_);
  }

 private:
  // More than sealing adds on either side of a task's segments.
  static constexpr std::size_t margin = 4 * Payload::body_start * Segment::most_at_once;

  const Pack& pack_;
  PackFiles files_{pack_};
  Result result_;
  CellSource cells_{pack_, files_, result_};
  std::optional<SegmentCursor> cursor_;
  // Without a file, no cell fills any of it.
  std::size_t task_size_ = 1;
  File file_;
  std::optional<BulkWriter> writer_;
  // Between those two lies the plaintext that is in no segment yet.
  Buffer memory_;
  std::size_t begin_ = margin;
  std::size_t end_ = margin;
  // Its start, over which the segment before it grows.
  Bytes overwritten_;
  bool owes_last_segment_ = false;
};

}  // namespace

std::unique_ptr<PackRun> start_writing_pack(const Task& task, std::uint64_t share) {
  return std::make_unique<PackWriting>(task, share);
}

}  // namespace counterchain
