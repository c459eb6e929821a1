#pragma once

#include "coordinator/analysis/audit/check.hpp"

namespace counterchain::audit {

enum class PractRand { passed, failed, unfinished, missing };

// Has PractRand's RNG_test, from the PATH, judge 2^size_log2 bytes: the ciphertext of zeros under
// the subject's index-th key.
PractRand run_practrand(const Subject& subject, std::size_t index, unsigned size_log2);

}  // namespace counterchain::audit
