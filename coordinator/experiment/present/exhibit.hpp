#pragma once

#include "coordinator/experiment/paper/evidence.hpp"
#include "coordinator/report/page.hpp"

namespace counterchain {

// One of a paper's tables, with our figures under its own, and the plots of it.
struct Rendering {
  report::Table table;
  std::vector<report::Plot> plots;
};

Rendering render(const Exhibit& exhibit, const Dossier& dossier);

}  // namespace counterchain
