#include "common/task/task.hpp"

#include <algorithm>
#include <cmath>

#include "common/segment/segment.hpp"
#include "common/task/pages.hpp"
#include "common/task/receipt.hpp"

namespace counterchain {
namespace {

bool size_fits(std::uint64_t size, const Task& task) {
  switch (task.operation) {
    case Operation::seal_segment:
      return size == sealed_segment_size(task.scheme, task.size());
    case Operation::open_segment:
      return size < task.size() && sealed_segment_size(task.scheme, size) == task.size();
    case Operation::verify_segment:
      return size == 0;
    default:
      return size == task.size();
  }
}

bool data_fits(const Result& result, const Task& task) {
  if (result.spill_digest.empty()) {
    return result.data.size() == (task.stores_output() ? 0 : result.size);
  }
  return task.paging && result.data.size() == PageCut(task, result.size).returned();
}

bool digest_fits(ByteView digest, const Task& task) {
  return task.wants_digest
             ? digest.size() == sizeof(Digest) || (is_keyed(digest) && !task.receipt_key.empty())
             : digest.empty();
}

}  // namespace

Operation on_segments(Operation operation) {
  switch (operation) {
    case Operation::seal_pack:
      return Operation::seal_segment;
    case Operation::verify_pack:
      return Operation::verify_segment;
    default:
      return Operation::open_segment;
  }
}

std::uint64_t Task::size() const {
  std::uint64_t total = 0;
  for (const Piece& piece : pieces) {
    total += piece.size;
  }
  return total;
}

bool fits(const Result& result, const Task& task) {
  if (!std::isfinite(result.compute_seconds) || !std::isfinite(result.setup_seconds) ||
      result.setup_seconds < 0 || result.setup_seconds > result.compute_seconds) {
    return false;
  }
  if (task.pack) {
    return !result.forged && result.size == task.size();
  }
  if (result.forged) {
    return result.size == 0 && task.operation != Operation::encrypt_spans &&
           task.operation != Operation::seal_segment;
  }
  return size_fits(result.size, task) && data_fits(result, task) &&
         digest_fits(result.digest, task) &&
         (task.is_segment()
              ? result.states.empty()
              : std::ranges::equal(result.states, task.pieces, {}, &Secret::size,
                                   [](const Piece& piece) { return piece.state.size(); }));
}

Summary summary_of(const Result& result) {
  std::array<std::uint8_t, 9> facts{static_cast<std::uint8_t>(result.forged)};
  store_le64(result.size, &facts[1]);
  Digest summary =
      sha256({facts, result.digest.empty() ? result.data.bytes() : ByteView(result.digest)});
  for (const Secret& state : result.states) {
    summary = sha256({summary, state.view()});
  }
  return {summary, result.spill_digest, is_keyed(result.digest)};
}

}  // namespace counterchain
