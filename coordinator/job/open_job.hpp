#pragma once

#include <limits>

#include "common/container/header.hpp"
#include "coordinator/job/diagnosis.hpp"
#include "coordinator/job/stream_job.hpp"

namespace counterchain {

// Reads from the start of the input, and leaves a stream at the first segment.
StoredHeader read_header(Input& input);

struct OpenSettings {
  // Of the plaintext. Only the segments that hold it are read.
  std::uint64_t offset = 0;
  std::uint64_t length = std::numeric_limits<std::uint64_t>::max();
  // Write zeros for what is damaged, and go on. Otherwise the first damage throws.
  bool salvage = false;
};

struct OpenReport {
  JobStats stats;
  std::uint64_t segments = 0;
  std::vector<Damage> damage;
};

// No plaintext reaches the output before its segment's tag has been checked.
OpenReport open_sealed(const Container& container, const JobContext& context,
                       const OpenSettings& settings = {});

// Checks every tag, and decrypts nothing.
OpenReport verify_sealed(const Container& container, Input& input, Pool& pool,
                         const JobSettings& settings);

}  // namespace counterchain
