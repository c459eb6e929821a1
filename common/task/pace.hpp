#pragma once

#include <stop_token>

#include "common/task/result.hpp"

namespace counterchain {

// The least speed of an emulated or simulated node, as a multiple of a real host's.
inline constexpr double least_node_speed = 1e-6;

// What a slowed node spends its time on.
enum class NodeCost {
  // All that this host would, which overlaps independent blocks.
  like_this_host,
  // Calls of the block cipher, one after another and all alike.
  per_call,
};

// A task that takes this host as long as that one takes such a node at a speed of 1. Calls are
// priced as those of one CBC chain, in which none can overlap. A scheme with block keys sets up a
// key for each call, and so keeps its own cost.
Task priced_as(const Task& task, NodeCost cost);

// The time that this host's cipher needs for a task, without a raw message's key set-up. It comes
// from a cost per byte that is measured once for each scheme, in about 20 ms, so that dividing it
// by a node's speed multiplies no noise.
double steady_seconds(const Task& task);

// Measures again each cost that was used since the last call, so that the spread of repeated runs
// includes the error in how the costs compare. They are scaled so that the anchor's is as it
// first was, since a drift of this host must not undo a calibration.
void renew_steady_costs(const Task& anchor);

// As execute(), and then waits out the time that a machine of that speed would have needed, or the
// task's own least time if that is longer. The result gives that time.
Result execute_at_pace(double speed, const std::stop_token& stop, const Task& task);

}  // namespace counterchain
