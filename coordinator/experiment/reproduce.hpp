#pragma once

#include "coordinator/experiment/paper/plan.hpp"

namespace counterchain {

// Reruns the papers, prints their main tables and their findings, and fills the directory.
void reproduce(const ReproduceSettings& settings, Testbed& testbed,
               const report::Directory& directory);

// Judges the papers of a saved run again, and makes its report.
void review_saved(const SavedResults& saved, const report::Directory& directory);

}  // namespace counterchain
