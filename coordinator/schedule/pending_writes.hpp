#pragma once

#include <map>
#include <set>
#include <tuple>

#include "common/task/task.hpp"

namespace counterchain {

// The attempts at tasks with shared files that have had no reply. A worker that has stalled with
// the output open can write to it at any time, even once it has its final name.
class PendingWrites {
 public:
  void sent(std::size_t node, const Ticket& ticket, const Task& task);
  void answered(std::size_t node, const Ticket& ticket);
  // Its connection has ended, so no reply will come.
  void cut_off(std::size_t node);

  bool may_be_answered() const;
  // Their tasks' ids.
  std::set<std::uint64_t> tasks() const;

 private:
  // Whether the node is still connected, by node, task and attempt.
  std::map<std::tuple<std::size_t, std::uint64_t, std::uint32_t>, bool> writes_;
};

}  // namespace counterchain
