#pragma once

#include "common/task/task.hpp"

namespace counterchain {

// The one place where a job's bytes are processed. It leaves the task as it was.
Result execute(const Task& task);

// On this CPU's best kernel, since the task may name one that only a worker has.
Result execute_here(Task task);

// As execute(), with the times and any failure in the reply.
Reply answer(const Ticket& ticket, const Task& task);

// A task of the same kind, scheme and key, without its data or files. For a pack, it is a segment.
Task model_of(const Task& task);

// That, carrying about so much made-up data.
Task sample_of(const Task& task, std::size_t size);

}  // namespace counterchain
