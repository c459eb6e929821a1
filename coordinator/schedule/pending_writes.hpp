#pragma once

#include <set>
#include <tuple>

#include "common/task/result.hpp"

namespace counterchain {

// The attempts at tasks that write and have had no reply. A worker that has stalled with a file
// open can write to it at any time, even once it has its final name.
class PendingWrites {
 public:
  void sent(std::size_t node, const Ticket& ticket) {
    awaited_.emplace(node, ticket.task, ticket.attempt);
  }

  void answered(std::size_t node, const Ticket& ticket) {
    awaited_.erase({node, ticket.task, ticket.attempt});
    unanswerable_.erase({node, ticket.task, ticket.attempt});
  }

  // Its connection has ended, so no reply will come.
  void cut_off(std::size_t node) {
    const auto begin = awaited_.lower_bound({node, 0, 0});
    const auto end = awaited_.lower_bound({node + 1, 0, 0});
    unanswerable_.insert(begin, end);
    awaited_.erase(begin, end);
  }

  bool may_be_answered() const { return !awaited_.empty(); }

  std::set<std::uint64_t> task_ids() const {
    std::set<std::uint64_t> ids;
    for (const Attempts* attempts : {&awaited_, &unanswerable_}) {
      for (const auto& [node, task, attempt] : *attempts) {
        ids.insert(task);
      }
    }
    return ids;
  }

 private:
  // By node, task and attempt.
  using Attempts = std::set<std::tuple<std::size_t, std::uint64_t, std::uint32_t>>;
  Attempts awaited_;
  Attempts unanswerable_;
};

}  // namespace counterchain
