#include "coordinator/schedule/pending_writes.hpp"

#include <algorithm>

namespace counterchain {

void PendingWrites::sent(std::size_t node, const Ticket& ticket, const Task& task) {
  if (task.shared || task.operation == Operation::open_pack) {
    writes_.emplace(std::tuple(node, ticket.task, ticket.attempt), true);
  }
}

void PendingWrites::answered(std::size_t node, const Ticket& ticket) {
  writes_.erase({node, ticket.task, ticket.attempt});
}

void PendingWrites::cut_off(std::size_t node) {
  for (auto& [attempt, connected] : writes_) {
    connected = connected && std::get<0>(attempt) != node;
  }
}

bool PendingWrites::may_be_answered() const {
  return std::ranges::any_of(writes_, [](const auto& write) { return write.second; });
}

std::set<std::uint64_t> PendingWrites::tasks() const {
  std::set<std::uint64_t> ids;
  for (const auto& [attempt, connected] : writes_) {
    ids.insert(std::get<1>(attempt));
  }
  return ids;
}

}  // namespace counterchain
