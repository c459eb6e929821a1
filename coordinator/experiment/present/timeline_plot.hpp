#pragma once

#include "coordinator/experiment/measure/outcome.hpp"
#include "coordinator/report/page.hpp"

namespace counterchain {

// Of these, the one whose timeline shows the most.
Configuration best_for_a_timeline(const std::vector<Configuration>& configurations);

// A row for each node, from the run that the outcome has kept. Saved rows have no timeline, so
// without an outcome it is the plot that their run left.
report::Block timeline_of(const Outcome* outcome, std::string name);

}  // namespace counterchain
