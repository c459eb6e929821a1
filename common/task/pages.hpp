#pragma once

#include "common/task/result.hpp"

namespace counterchain {

// How the output of a segment with shared files lies on the pages of its file. These are sizes.
struct PageCut {
  PageCut(const Segment& segment, std::uint64_t output_size);

  // Before the first page that the task writes.
  std::uint64_t head;
  // That, unless the task before writes it.
  std::uint64_t returned_head;
  // After the last page that the task writes.
  std::uint64_t returned_tail = 0;
  // Of the next segment, to fill that page.
  std::uint64_t spill = 0;

  std::uint64_t returned() const { return returned_head + returned_tail; }
};

// Writes the whole pages, and puts the rest in the result. `room` starts with the output, and has
// a page to spare. Returns the output, with what was sealed of the next segment.
ByteView store_pages(const Task& task, const Segment& segment, MutableBytes room, Result& result);

}  // namespace counterchain
