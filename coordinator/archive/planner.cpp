#include "coordinator/archive/planner.hpp"

#include <fcntl.h>

#include <algorithm>

#include "common/base/clock.hpp"
#include "common/base/file_system.hpp"

namespace counterchain {
namespace {

// A file is cut between packs only here, so that no two hosts ever write one page of it.
constexpr std::uint64_t cell = mebibyte;
// With the weight of their paths, this bounds a task's message.
constexpr std::size_t most_parts = 4096;

// A write within the same tick of the file system's clock as the last would leave no trace.
double seconds_until_settled(const FileStamp& stamp) {
  const double tick = stamp.changed_nanoseconds % 1'000'000'000 == 0 ? 1.02 : 0.02;
  const double left =
      1e-9 * static_cast<double>(stamp.changed_nanoseconds) + tick - seconds_on(CLOCK_REALTIME);
  return left <= tick ? left : 0;
}

}  // namespace

PackPlan Planner::next() {
  // They shrink toward the end, so that all threads finish together.
  const std::uint64_t wanted =
      std::clamp<std::uint64_t>(weight_left_ / 4 / threads_, 2 * cell, 254 * cell);
  PackPlan plan;
  std::uint64_t weight = 0;
  while (has_data()) {
    const IndexEntry& entry = revision_.index.entries[entry_];
    Range& range = ranges_.front();
    const Part* last = plan.parts.empty() ? nullptr : &plan.parts.back();
    const bool shares_cell = last != nullptr && plan.entries.back() == entry_ &&
                             (last->offset + last->length - 1) / cell == range.offset / cell;
    if ((weight >= wanted || plan.parts.size() >= most_parts) && !shares_cell) {
      break;
    }
    const std::uint64_t room = weight < wanted ? wanted - weight : 1;
    const std::uint64_t length =
        std::min(range.end(), divide_rounding_up(range.offset + room, cell) * cell) - range.offset;
    plan.parts.push_back({std::string(tree_.real(entry.path)), range.offset, length,
                          last == nullptr ? 0 : last->pack_end(), entry.stamp()});
    plan.entries.push_back(entry_);
    weight += length + weight_of_a_part + 32 * entry.path.size();
    weight_left_ -= std::min(weight_left_, length + weight_of_a_part);
    range = {range.offset + length, range.length - length};
    if (range.length == 0) {
      ranges_.pop_front();
    }
  }
  double unsettled = 0;
  for (const Part& part : plan.parts) {
    unsettled = std::max(unsettled, seconds_until_settled(part.stamp));
  }
  wait(unsettled);
  return plan;
}

bool Planner::has_data() {
  if (!ranges_.empty() && tree_.failures().has(revision_.index.entries[entry_].path)) {
    ranges_.clear();
  }
  while (ranges_.empty() && next_change_ < revision_.to_read.size()) {
    entry_ = revision_.to_read[next_change_++].entry;
    IndexEntry& entry = revision_.index.entries[entry_];
    tree_.failures().attempt(entry.path, [&] { start_file(entry); });
  }
  return !ranges_.empty();
}

void Planner::start_file(IndexEntry& entry) {
  const File file = tree_.open(entry.path, O_RDONLY);
  const struct stat status = file.fresh_status();
  if (!S_ISREG(status.st_mode)) {
    throw Error(Failure::io, file.name() + " is no longer a regular file");
  }
  if (std::exchange(device_, status.st_dev) != status.st_dev) {
    sizes_are_true_ = gives_true_sizes(file);
  }
  // A file that is empty is not read, and so gets no later stamp.
  if ((!sizes_are_true_ || status.st_size == 0) && has_bytes_beyond(file, status.st_size)) {
    throw file.stamp() == stamp_of(status)
        ? Error(Failure::io,
                {"{} has more than the {} bytes that it claims, so only {} can read it",
                 file.name(), std::to_string(status.st_size), Subcommand{"encrypt"}})
        : changed_while_read(file.name());
  }
  if (stamp_of(status) != entry.stamp()) {
    entry.extents.clear();
  }
  entry.take_status(status);
  tree_.complete(entry, file);
  // Less what an earlier run has stored.
  auto stored = entry.extents.begin();
  for (const Range& data : data_of(file, entry)) {
    std::uint64_t at = data.offset;
    for (; stored != entry.extents.end() && stored->offset < data.end(); ++stored) {
      if (at < stored->offset) {
        ranges_.push_back({at, stored->offset - at});
      }
      at = std::max(at, stored->end());
      if (at > data.end()) {
        break;
      }
    }
    if (at < data.end()) {
      ranges_.push_back({at, data.end() - at});
    }
  }
}

// Nothing reads a hole, so only this shows that it was one.
std::vector<Range> Planner::data_of(const File& file, const IndexEntry& entry) const {
  std::vector<Range> ranges = data_in(file, entry.size);
  if (entry.size == 0 || (ranges.size() == 1 && ranges[0].length == entry.size)) {
    return ranges;
  }
  wait(seconds_until_settled(entry.stamp()));
  ranges = data_in(file, entry.size);
  if (file.stamp() != entry.stamp()) {
    throw changed_while_read(file.name());
  }
  return ranges;
}

void Planner::wait(double seconds) const {
  tree_.caller().wait_until([end = wall_seconds() + seconds] { return wall_seconds() >= end; });
}

}  // namespace counterchain
