#pragma once

#include "coordinator/experiment/present/method.hpp"

namespace counterchain {

// Prints a sweep's tables, and writes its report. `summary` is the content of results.json.
void report_sweep(const std::vector<Outcome>& outcomes, const Json& summary,
                  const report::Directory& directory);

}  // namespace counterchain
