#pragma once

#include "coordinator/experiment/measure/runner.hpp"

namespace counterchain {

// Times the series, prints its tables, and fills the directory.
void sweep(Series series, Bytes plaintext, std::uint64_t seed, Testbed& testbed,
           const report::Directory& directory);

}  // namespace counterchain
