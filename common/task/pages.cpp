#include "common/task/pages.hpp"

#include <algorithm>

#include "common/segment/partial.hpp"

namespace counterchain {

PageCut::PageCut(const Segment& segment, std::uint64_t output_size)
    : head(std::min(output_size, -segment.piece.write_offset % Paging::page_size)),
      returned_head(segment.paging.start_is_taken ? 0 : head) {
  const std::uint64_t tail = (output_size - head) % Paging::page_size;
  if (segment.paging.next_size == 0) {
    returned_tail = tail;
  } else {
    spill = -tail % Paging::page_size;
  }
}

ByteView store_pages(const Task& task, const Segment& segment, MutableBytes room, Result& result) {
  const PageCut cut(segment, result.size);
  const ByteView output = room.first(result.size);
  Storage& storage = *segment.payload.storage;
  if (cut.spill != 0) {
    const std::uint64_t next_at = segment.piece.read_offset + segment.size();
    seal_start(
        task.scheme, task.kernel, segment.paging.next_key.view(), segment.paging.next_size,
        [&](std::uint64_t offset, MutableBytes to) { storage.read(next_at + offset, to); },
        room.subspan(output.size(), cut.spill));
  }
  storage.write(segment.piece.write_offset + cut.head,
                room.first(output.size() - cut.returned_tail + cut.spill).subspan(cut.head));
  result.data = Buffer(cut.returned());
  copy_bytes(output.first(cut.returned_head), result.data.bytes());
  copy_bytes(output.last(cut.returned_tail), result.data.bytes().last(cut.returned_tail));
  return room.first(output.size() + cut.spill);
}

}  // namespace counterchain
