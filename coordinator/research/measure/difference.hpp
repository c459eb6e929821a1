#pragma once

#include "coordinator/research/measure/record.hpp"

namespace counterchain {

// The chance that any of a comparison's intervals misses.
inline constexpr double comparison_risk = 0.05;
// Two runs are not interleaved, so a smaller change may be the host's own drift.
inline constexpr double least_change = 0.05;

// One configuration in two runs.
struct Difference {
  const SavedRuns* first;
  const SavedRuns* second;
  // End to end.
  double first_seconds = 0;
  double second_seconds = 0;
  // Of the second to the first. Single runs give it no bounds.
  Estimate ratio{};
  // It rests on runs that a busy host spoiled.
  bool busy = false;

  bool differs() const {
    return !busy && (ratio.low > 1 + least_change || ratio.high < 1 / (1 + least_change));
  }
};

// For each configuration that both have. They must outlive the result.
std::vector<Difference> differences(const SavedResults& first, const SavedResults& second);

}  // namespace counterchain
