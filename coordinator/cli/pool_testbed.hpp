#pragma once

#include <memory>

#include "common/program/options.hpp"
#include "coordinator/experiment/measure/testbed.hpp"

namespace counterchain {

// Starts or connects to the workers. Without any placement flag, it has that many threads.
std::unique_ptr<Testbed> testbed_from(const Options& options, unsigned usual_threads);

}  // namespace counterchain
