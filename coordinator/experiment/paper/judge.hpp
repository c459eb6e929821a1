#pragma once

#include <set>

#include "coordinator/experiment/paper/evidence.hpp"

namespace counterchain {

// The claim with its finding. The rule's words come from the same numbers. An end-to-end claim is
// judged on the paper's own hardware, and on the rest of its range.
Claim judge(Claim claim, const SpeedTest& test, const Dossier& dossier);

// What to run again for the claims that are still open.
struct Undecided {
  std::set<Configuration> configurations;
  // Some of them have had too few rounds for any interval.
  bool lacks_rounds = false;
};

Undecided undecided_in(const Dossier& dossier);

}  // namespace counterchain
