#pragma once

#include <memory>

#include "coordinator/experiment/measure/testbed.hpp"

namespace counterchain {

// Without a pool, every configuration is simulated. `simulated` says how, for the record.
std::unique_ptr<Testbed> make_testbed(std::unique_ptr<Pool> pool, JobSettings settings,
                                      Testbed::Facts simulated);

}  // namespace counterchain
