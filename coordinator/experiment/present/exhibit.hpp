#pragma once

#include "coordinator/experiment/paper/evidence.hpp"
#include "coordinator/report/page.hpp"

namespace counterchain {

// One of a paper's tables, with our figures under its own, and the plots of it.
struct Rendering {
  report::Table table;
  std::vector<report::Plot> plots;
};

// `own` is from the paper's own hardware, if it has any.
Rendering render(const Paper& paper, const Exhibit& exhibit, const Evidence& today,
                 const Evidence* own = nullptr);

}  // namespace counterchain
