#pragma once

#include "common/task/task.hpp"
#include "coordinator/job/input.hpp"
#include "coordinator/job/output.hpp"

namespace counterchain {

// Names the job's files for workers that mount `directory`. Throws if either lies outside it.
SharedFiles share_files(const std::string& directory, Input& input, const Output& output);

}  // namespace counterchain
