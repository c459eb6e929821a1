#pragma once

#include "coordinator/experiment/paper/claim.hpp"
#include "coordinator/experiment/paper/evidence.hpp"

namespace counterchain {

// The rule's words come from the same numbers as the verdict. An end-to-end claim is judged on
// the paper's own hardware, if there is evidence from that.
Claim judge(const SpeedClaim& claim, const Evidence& today, const Evidence* own = nullptr);

}  // namespace counterchain
