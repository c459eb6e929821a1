#pragma once

#include "coordinator/experiment/measure/runner.hpp"

namespace counterchain {

struct SweepData {
  Bytes plaintext;
  std::uint64_t seed = 1;
  // The seed gave it, and no file.
  bool is_seeded = true;
};

// Times the series, prints its tables, and fills the directory. With `resumes`, it keeps the rows
// that are there, and throws a usage error if they come from other settings.
void sweep(Series series, SweepData data, bool resumes, Testbed& testbed,
           const report::Directory& directory);

}  // namespace counterchain
