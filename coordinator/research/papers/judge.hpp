#pragma once

#include <set>

#include "coordinator/research/papers/evidence.hpp"

namespace counterchain {

// What to run again for the claims that are still open.
struct Undecided {
  std::set<Configuration> configurations;
  // Some of them have had too few rounds for any interval.
  bool lacks_rounds = false;
};

// The chance that any of one claim's intervals misses, however long it is repeated.
inline constexpr double claim_risk = 0.05;

// A claim's figure against its bounds, on one kind of hardware.
struct Weighing {
  // What decides it, where the interval alone does not.
  enum class Cause { interval, impossible, spoiled, noise };

  const Evidence* evidence = nullptr;
  Finding finding = Finding::not_testable;
  Cause cause = Cause::interval;
  // Of the mean, or of the configuration that fares worst.
  Reading reading{};
  Estimate estimate{};
  // The configurations, and the extremes of their figures if each is weighed alone.
  std::size_t count = 0;
  double lowest = 0;
  double highest = 0;
  Undecided undecided{};
};

// Nothing if runs are missing. `on_a_network`: the link can add to what dividing the work gives.
std::optional<Weighing> weigh(const SpeedTest& test, const Bounds& bounds, const Evidence& evidence,
                              double risk = claim_risk, bool on_a_network = true);

// Those that a finding rests on, of which the first gives the claim its numbers. An end-to-end
// claim is weighed on the paper's own hardware, and on the rest of its range.
std::vector<Weighing> weighings_of(const SpeedTest& test, const Bounds& bounds,
                                   const Dossier& dossier);

Undecided undecided_in(const Dossier& dossier);

// The claim with its finding. The rule's words come from the same numbers.
Claim judge(Claim claim, const SpeedTest& test, const Dossier& dossier);

}  // namespace counterchain
