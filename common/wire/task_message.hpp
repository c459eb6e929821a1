#pragma once

#include "common/task/task.hpp"

namespace counterchain {

namespace proto {
class Task;
}

// Fills the message, and returns the data frame.
Buffer put_task(const Task& task, proto::Task& out);
// Checks every field.
Task task_from(const proto::Task& in, const Buffer& data);

}  // namespace counterchain
