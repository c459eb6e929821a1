#pragma once

#include "coordinator/experiment/paper/paper.hpp"
#include "coordinator/report/page.hpp"

namespace counterchain {

// On which hardware a paper's result appears, and on which a cluster pays at all.
struct Conclusion {
  std::string text;
  report::Table table;
  std::vector<report::Plot> plots;
};

// `host_rate` is the bytes a second that a node speed of 1 stands for. Nothing if no link was timed
// at several node speeds.
std::optional<Conclusion> conclude(const std::string& paper, const Reach& reach, double host_rate,
                                   const std::vector<Outcome>& outcomes);

}  // namespace counterchain
