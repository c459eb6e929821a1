#pragma once

#include "common/task/task.hpp"

namespace counterchain {

// How the output of a task with Paging lies on the pages of its file. These are sizes.
struct PageCut {
  PageCut(const Task& task, std::uint64_t output_size);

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

// Seals the start of the segment after the task's, from the task's storage.
void seal_spill(const Task& task, MutableBytes out);

// Writes the whole pages, and puts the rest in the result. `room` starts with the output, and has
// a page to spare.
void store_pages(const Task& task, MutableBytes room, Result& result);

}  // namespace counterchain
