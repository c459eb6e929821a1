#pragma once

#include <stop_token>

#include "common/task/result.hpp"

namespace counterchain {

// Waits out the time that a machine of that speed would have needed for a task that has a result,
// or the task's own least time if that is longer, and puts that time in the reply. A time that is
// too long turns the reply into a refusal.
void slow_down(Reply& reply, const Task& task, double speed, const std::stop_token& stop);

}  // namespace counterchain
