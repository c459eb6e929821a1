#pragma once

#include <algorithm>

#include "common/format/header/geometry.hpp"
#include "common/format/segment/segment.hpp"
#include "common/task/task.hpp"

namespace counterchain {

// Cuts a sealed file, or its plaintext, into tasks. Files, packs and indexes are all sealed through
// it.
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

  // Over a slow link, tasks of several segments could outlast the timeout.
  static constexpr std::uint64_t share_on_a_link = 0;

  // How many segments a task should seal. They are several if the kernel takes them at once, but no
  // more than cover `share`.
  static std::uint64_t segments_in_task(const Scheme& scheme, std::string_view kernel,
                                        std::uint64_t segment_size, std::uint64_t share) {
    const std::uint64_t count =
        std::min({std::uint64_t{segments_at_once(scheme, kernel)},
                  most_at_once_bytes / segment_size, divide_rounding_up(share, segment_size)});
    return std::max<std::uint64_t>(1, count);
  }
  std::uint64_t task_size(std::uint64_t share) const {
    return segments_in_task(container_.scheme, kernel_, full_size(), share) * full_size();
  }

  void seek(std::uint64_t index) { index_ = index; }

  // Only sealing takes more than a segment, up to task_size().
  Task next(std::uint64_t size, bool last, Payload payload) {
    Segment segment{operation_, {size, read_offset(), start(!seals())}, std::move(payload)};
    segment.each_size = seals() && size > full_size() ? full_size() : 0;
    const std::size_t keys_size = segment_keys_size(container_.scheme);
    Secret all_keys(segment.count() * keys_size);
    for (std::uint64_t number = 0; number < segment.count(); ++number, ++index_) {
      copy_bytes(keys(last && number + 1 == segment.count()).view(),
                 all_keys.writable().subspan(number * keys_size));
    }
    return {container_.scheme, kernel_, std::move(all_keys), std::move(segment)};
  }

 private:
  // Every thread holds so much, and a lost task costs it.
  static constexpr std::uint64_t most_at_once_bytes = 8 * mebibyte;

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
