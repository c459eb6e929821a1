#include "coordinator/archive/planner.hpp"

#include <algorithm>

namespace counterchain {

std::uint64_t share_of(std::uint64_t weight_left, unsigned threads, std::uint64_t least) {
  return std::clamp<std::uint64_t>(weight_left / 4 / threads, least, 252 * mebibyte);
}

Planner::Planner(Intake& intake, const Revision& revision, unsigned threads,
                 std::optional<std::uint64_t> pack_size, const Caller& caller)
    : intake_(intake),
      threads_(threads),
      pack_size_(pack_size),
      caller_(caller),
      weight_left_(revision.bytes_to_read + weight_of_a_part * revision.to_read.size()) {}

void Planner::note_yield(std::uint64_t bytes_read, std::uint64_t bytes_stored) {
  surplus_ = std::clamp<std::uint64_t>(2 * bytes_read / (bytes_stored + 1), 2, 1024);
}

PackPlan Planner::next() {
  const std::uint64_t wanted =
      pack_size_ ? *pack_size_ * surplus_ : share_of(weight_left_, threads_);
  const std::uint64_t weight_of_opening = pack_size_ ? 0 : weight_of_a_part;
  PackPlan plan;
  std::uint64_t weight = 0;
  TaskRoom room;
  const auto is_full = [&] { return weight >= wanted || room.is_full(pack_size_.has_value()); };
  while (!is_full()) {
    std::optional<Stretch> stretch = intake_.next();
    if (!stretch) {
      break;
    }
    const std::span<const Cell> cells = intake_.cells_of(*stretch);
    std::size_t count = 0;
    do {
      weight += cells[count++].length;
      room.add_cell();
    } while (count < cells.size() && !is_full());
    if (count < cells.size()) {
      intake_.put_back({stretch->change, stretch->first + count, cells.size() - count});
    }
    stretch->count = count;
    plan.stretches.push_back(*stretch);
    room.add_part(plan.parts.emplace_back(intake_.part_for(*stretch)).path.size());
    weight += weight_of_opening;
  }
  weight_left_ -= std::min(weight_left_, weight);
  for (const Part& part : plan.parts) {
    wait_until_settled(part.stamp, caller_);
  }
  return plan;
}

}  // namespace counterchain
