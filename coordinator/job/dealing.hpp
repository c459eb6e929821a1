#pragma once

#include "coordinator/schedule/pool.hpp"

namespace counterchain {

// How a raw message is shared out among a pool's nodes.

inline constexpr std::uint64_t usual_task_size = mebibyte;

// A node's index once for each of its threads: every node's first, then every node's second.
std::vector<std::size_t> thread_slots(const Pool& pool);

// The most that a task should carry when that many are under way side by side. It grows as a
// pool learns how fast its link is, and with the time that a task has lately queued at its node.
std::uint64_t task_size_for(const Pool& pool, std::uint64_t message_size, std::size_t side_by_side,
                            double queued_seconds);

}  // namespace counterchain
