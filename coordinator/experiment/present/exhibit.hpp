#pragma once

#include "coordinator/experiment/paper/evidence.hpp"
#include "coordinator/report/page.hpp"

namespace counterchain {

// A table, and the plots of it.
struct Rendering {
  report::Table table;
  std::vector<report::Plot> plots{};
};

// With our figures under the paper's own.
Rendering render(const Exhibit& exhibit, const Dossier& dossier);

// On which hardware a paper's result appears, and on which a cluster pays at all. It has no rows
// unless some link was timed at several node speeds.
Rendering render(const Reach& reach, const Dossier& dossier);

}  // namespace counterchain
