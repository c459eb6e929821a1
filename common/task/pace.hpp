#pragma once

#include <stop_token>

#include "common/task/result.hpp"

namespace counterchain {

// The least speed of an emulated or simulated node, as a multiple of a real host's.
inline constexpr double least_node_speed = 1e-6;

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
