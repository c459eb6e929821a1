#include "coordinator/archive/streamed.hpp"

namespace counterchain {

std::optional<Assignment> Streamed::next() {
  if (bytes_held_ >= most_bytes_held_) {
    return std::nullopt;
  }
  if (open_.empty() || !open_.back().run.has_next()) {
    // Each holds some files open.
    constexpr std::size_t most_open = 16;
    std::optional<Assignment> pack = open_.size() < most_open ? packs_.next() : std::nullopt;
    if (!pack) {
      return std::nullopt;
    }
    open_.emplace_back(std::move(*pack));
  }
  PackRun& run = open_.back().run;
  const auto task = std::make_shared<Task>(run.next());
  auto& segment = std::get<Segment>(task->work);
  segment.payload = {Buffer(segment.size())};
  run.read(segment.piece.read_offset, segment.payload.data.bytes());
  segments_.push_back({segment.piece, !run.has_next()});
  bytes_held_ += task->size();
  return Assignment{first_id_ + segments_.size() - 1, task};
}

void Streamed::take(const Assignment& assignment, const Result& result, std::size_t node) {
  segments_[assignment.id - first_id_].result = result;
  for (; !segments_.empty() && segments_.front().result; segments_.pop_front(), ++first_id_) {
    const auto& [piece, ends_pack, outcome] = segments_.front();
    OpenPack& pack = open_.front();
    if (outcome->data.size() != 0) {
      pack.run.write(piece.write_offset, outcome->data.bytes());
    }
    pack.run.take(piece, *outcome);
    bytes_held_ -= piece.size;
    if (ends_pack) {
      packs_.take(pack.assignment, pack.run.finish(), node);
      open_.pop_front();
    }
  }
}

}  // namespace counterchain
