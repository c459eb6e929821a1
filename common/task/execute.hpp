#pragma once

#include "common/task/result.hpp"

namespace counterchain {

// The one place where a job's bytes are processed. It leaves the task as it was.
Result execute(const Task& task);

// On this CPU's best kernel, since the task may name one that only a worker has.
Result execute_here(Task task);

// As execute(), with the times and any failure in the reply.
Reply answer(const Ticket& ticket, const Task& task,
             const std::function<Result(const Task&)>& way = execute);

// How many segments the task's loop takes at once. For a pack, it assumes the default size.
std::size_t width_of(const Task& task);

// A task of the same scheme and loop, which carries about so much made-up data.
Task sample_of(const Task& task, std::size_t size);

}  // namespace counterchain
