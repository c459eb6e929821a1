#include "coordinator/schedule/pending_writes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/segment/partial.hpp"
#include "common/segment/segment.hpp"
#include "common/task/pages.hpp"

namespace counterchain {

void PendingWrites::sent(std::size_t node, const Ticket& ticket, const Task& task) {
  const std::tuple attempt(node, ticket.task, ticket.attempt);
  if (task.operation == Operation::open_pack) {
    writes_.emplace(attempt, Write{});
  }
  if (!task.shared) {
    return;
  }
  const std::uint64_t size = task.operation == Operation::seal_segment
                                 ? sealed_segment_size(task.scheme, task.size())
                                 : least_plaintext_size(task.scheme, task.size());
  const std::uint64_t from = task.pieces[0].write_offset;
  const std::uint64_t spill = task.paging ? PageCut(task, size).spill : 0;
  const std::uint64_t last = from + std::max<std::uint64_t>(1, size) + spill - 1;
  writes_.emplace(attempt, Write{fmt::format("{}-{}", from, last)});
}

void PendingWrites::answered(std::size_t node, const Ticket& ticket) {
  writes_.erase({node, ticket.task, ticket.attempt});
}

void PendingWrites::cut_off(std::size_t node) {
  for (auto& [attempt, write] : writes_) {
    write.connected = write.connected && std::get<0>(attempt) != node;
  }
}

bool PendingWrites::may_be_answered() const {
  return std::ranges::any_of(writes_, [](const auto& item) { return item.second.connected; });
}

void PendingWrites::warn(const std::vector<Node>& nodes, const Caller& caller) const {
  std::map<std::size_t, std::vector<std::string>> ranges;
  for (const auto& [attempt, write] : writes_) {
    ranges[std::get<0>(attempt)].push_back(write.range);
  }
  for (const auto& [node, own] : ranges) {
    const bool extracts = own[0].empty();
    caller.tell(Notice::caution,
                fmt::format("{} has not answered, and may still write {}; make sure that it has "
                            "stopped before you change {}",
                            nodes[node].name,
                            extracts ? "to the extracted files"
                                     : fmt::format("bytes {} of the output", fmt::join(own, ", ")),
                            extracts ? "them" : "that file"));
  }
}

}  // namespace counterchain
