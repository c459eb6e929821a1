#pragma once

#include "coordinator/experiment/paper/plan.hpp"

namespace counterchain {

// Reruns the papers, prints their main tables and their verdicts, and fills the directory.
void reproduce(const ReproduceSettings& settings, Testbed& testbed,
               const report::Directory& directory);

}  // namespace counterchain
