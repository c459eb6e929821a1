#pragma once

#include "coordinator/experiment/measure/outcome.hpp"
#include "coordinator/report/plot.hpp"

namespace counterchain {

// Of these, the one whose timeline shows the most.
Configuration best_for_a_timeline(const std::vector<Configuration>& configurations);

// A row for each node, from the run that the outcome has kept.
report::Plot timeline_plot(const Outcome& outcome, std::string name);

}  // namespace counterchain
