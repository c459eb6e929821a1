#pragma once

#include "coordinator/analysis/audit/check.hpp"
#include "coordinator/analysis/audit/picture.hpp"

namespace counterchain::audit {

// The statistics of one encrypted picture: histogram, distribution, recurrence, block-entropy and
// the three adjacent correlations.
std::vector<Check> picture_checks(const Subject& subject, const Picture& plain);

// The picture beside its ciphertext, as picture_checks() sees it.
report::Gallery plain_and_encrypted(const Subject& subject, const Picture& plain);

}  // namespace counterchain::audit
