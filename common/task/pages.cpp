#include "common/task/pages.hpp"

#include <algorithm>

#include "common/segment/partial.hpp"
#include "common/task/receipt.hpp"

namespace counterchain {

PageCut::PageCut(const Task& task, std::uint64_t output_size)
    : head(std::min(output_size, -task.pieces[0].write_offset % Paging::page_size)),
      returned_head(task.paging->start_is_taken ? 0 : head) {
  const std::uint64_t tail = (output_size - head) % Paging::page_size;
  if (task.paging->next_size == 0) {
    returned_tail = tail;
  } else {
    spill = -tail % Paging::page_size;
  }
}

void seal_spill(const Task& task, MutableBytes out) {
  if (out.empty()) {
    return;
  }
  const std::uint64_t next_at = task.pieces[0].read_offset + task.size();
  seal_start(
      task.scheme, task.kernel, task.paging->next_key.view(), task.paging->next_size,
      [&](std::uint64_t offset, MutableBytes to) { task.storage->read(next_at + offset, to); },
      out);
}

void store_pages(const Task& task, MutableBytes room, Result& result) {
  const PageCut cut(task, result.size);
  const ByteView output = room.first(result.size);
  const MutableBytes spill = room.subspan(output.size(), cut.spill);
  seal_spill(task, spill);
  result.spill_digest = receipt_for(spill, task.receipt_key, task.kernel);
  task.storage->write(
      task.pieces[0].write_offset + cut.head,
      room.first(output.size() - cut.returned_tail + spill.size()).subspan(cut.head));
  result.data = Buffer(cut.returned());
  copy_bytes(output.first(cut.returned_head), result.data.bytes());
  copy_bytes(output.last(cut.returned_tail), result.data.bytes().last(cut.returned_tail));
}

}  // namespace counterchain
