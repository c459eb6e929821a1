#include "coordinator/archive/ranges.hpp"

#include <algorithm>

namespace counterchain {

void PackRanges::merge() {
  if (added_.empty()) {
    return;
  }
  std::vector<Run> all = std::exchange(added_, {});
  // GCC 14 warns falsely of an overflow in insert().
  std::ranges::copy(runs_, std::back_inserter(all));
  std::ranges::sort(all, {}, &Run::start);
  runs_.clear();
  for (const Run& run : all) {
    if (runs_.empty() || runs_.back().end < run.start) {
      runs_.push_back(run);
    }
    runs_.back().end = std::max(runs_.back().end, run.end);
  }
}

std::uint64_t PackRanges::size() const {
  std::uint64_t size = 0;
  for (const Run& run : runs_) {
    size += run.end - run.start;
  }
  return size;
}

std::optional<std::size_t> PackRanges::run_with(const Cell& cell) const {
  const auto run = std::ranges::upper_bound(runs_, cell.pack_offset, {}, &Run::end);
  if (run == runs_.end() || run->start > cell.pack_offset || run->end < cell.pack_end()) {
    return std::nullopt;
  }
  return run - runs_.begin();
}

}  // namespace counterchain
