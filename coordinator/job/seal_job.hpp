#pragma once

#include "common/container/header.hpp"
#include "coordinator/job/job.hpp"

namespace counterchain {

std::uint64_t sealed_file_size(const Container& container, std::uint64_t plaintext_size);

// Writes the container's header, then the input as sealed segments.
JobStats seal(const Container& container, const JobContext& context);

}  // namespace counterchain
