#pragma once

#include "common/task/task.hpp"

namespace counterchain {

// The one place where a job's bytes are processed. It leaves the task as it was.
Result execute(const Task& task);

// Likewise, with the times and any failure in the reply.
Reply answer(const Ticket& ticket, const Task& task);

}  // namespace counterchain
