#pragma once

#include <memory>

#include "coordinator/engine/engine.hpp"
#include "coordinator/experiment/measure/testbed.hpp"

namespace counterchain {

// Starts the engine's nodes. Without settings, every configuration is simulated, and `simulated`
// says how, for the record.
std::unique_ptr<Testbed> make_testbed(const std::optional<EngineSettings>& engine,
                                      std::uint64_t task_size, Testbed::Facts simulated);

}  // namespace counterchain
