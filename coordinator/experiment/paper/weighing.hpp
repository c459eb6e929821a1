#pragma once

#include "coordinator/experiment/paper/evidence.hpp"

namespace counterchain {

// The chance that any of one claim's intervals misses, however long it is repeated.
inline constexpr double claim_risk = 0.05;

// A claim's figure against its bounds, on one kind of hardware.
struct Weighing {
  // What decides it, where the interval alone does not.
  enum class Cause { interval, impossible, spoiled, noise };

  Finding finding = Finding::not_testable;
  Cause cause = Cause::interval;
  // Of the mean, or of the configuration that fares worst.
  Reading reading{};
  Estimate estimate{};
  // The configurations, and the extremes of their figures if each is weighed alone.
  std::size_t count = 0;
  double lowest = 0;
  double highest = 0;
  // The runs that further rounds might decide it with.
  std::vector<Configuration> undecided{};
  // Some of those have had too few rounds for any interval.
  bool lacks_rounds = false;
};

// Nothing if runs are missing. `on_a_network`: the link can add to what dividing the work gives.
std::optional<Weighing> weigh(const SpeedTest& test, const Bounds& bounds, const Evidence& evidence,
                              double risk, bool on_a_network);

}  // namespace counterchain
