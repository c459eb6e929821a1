#pragma once

#include "common/container/header.hpp"
#include "coordinator/job/stream_job.hpp"

namespace counterchain {

// Writes the container's header, then the input as sealed segments.
JobStats seal(const Container& container, const JobContext& context);

}  // namespace counterchain
