#pragma once

#include <limits>
#include <memory>

#include "coordinator/schedule/scheduler.hpp"

namespace counterchain {

inline constexpr unsigned max_simulated_nodes = 1024;

// A coordinator and one-thread nodes on a switch.
struct SimulatedLan {
  unsigned nodes = 1;
  // Of every link, in each direction. If infinite, the nodes are threads that share memory.
  double bits_per_second = 100e6;
  // Of each message, one way.
  double latency_seconds = 0.2e-3;
  // A node's speed as a multiple of this host's.
  double node_speed = 1;
  // If not zero, each node is sent this many bytes before its first task, and tasks carry no more.
  std::uint64_t full_copy_size = 0;
  // Nobody reads the output, so a raw encryption whose time is modelled anyway may skip its blocks.
  bool output_is_unused = false;
  // At any speed but 1.
  NodeCost node_cost = NodeCost::like_this_host;
};

// Tasks really run, on the calling thread. The pool's clock is virtual: it moves by the CPU time
// that the caller spends outside the pool, and jumps ahead when the caller waits for a reply.
std::unique_ptr<Pool> make_simulated_pool(const SimulatedLan& lan);

// Simulated nodes never fail.
inline constexpr ScheduleSettings simulation_schedule{
    .timeout_seconds = std::numeric_limits<double>::infinity(), .duplicate_overdue = false};

}  // namespace counterchain
