#pragma once

#include "coordinator/experiment/claim.hpp"
#include "coordinator/experiment/evidence.hpp"

namespace counterchain {

// The rule's words come from the same numbers as the verdict.
Claim judge(const SpeedClaim& claim, const Evidence& evidence);

}  // namespace counterchain
