#pragma once

#include "common/format/header/geometry.hpp"
#include "common/task/task.hpp"

namespace counterchain {

// Cuts a sealed file, or its plaintext, into tasks of one segment. Files, packs and indexes are all
// sealed through it.
class SegmentCursor {
 public:
  SegmentCursor(Container container, Operation operation, std::string_view kernel = auto_kernel)
      : container_(std::move(container)), operation_(operation), kernel_(kernel) {}

  const Container& container() const { return container_; }
  const Geometry& geometry() const { return geometry_; }

  // These are of the next segment: where its input starts, and how much it takes unless it is last.
  std::uint64_t index() const { return index_; }
  std::uint64_t read_offset() const { return start(seals()); }
  std::uint64_t full_size() const { return seals() ? container_.segment_size : geometry_.stride(); }
  Secret keys(bool last) const {
    return container_.keys.for_segment(container_.scheme, index_, last);
  }

  void seek(std::uint64_t index) { index_ = index; }

  Task next(std::uint64_t size, bool last, Payload payload) {
    Task task{container_.scheme, kernel_, keys(last),
              Segment{operation_, {size, read_offset(), start(!seals())}, std::move(payload)}};
    ++index_;
    return task;
  }

 private:
  bool seals() const { return operation_ == Operation::seal; }
  std::uint64_t start(bool in_plaintext) const {
    return in_plaintext ? geometry_.plaintext_start(index_) : geometry_.stored_start(index_);
  }

  Container container_;
  Geometry geometry_{container_};
  Operation operation_;
  std::string kernel_;
  std::uint64_t index_ = 0;
};

}  // namespace counterchain
