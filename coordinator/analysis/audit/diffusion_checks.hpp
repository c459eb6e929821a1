#pragma once

#include "coordinator/analysis/audit/check.hpp"

// Whether flipping one bit, of a block or of the key, flips each output bit half of the time.
namespace counterchain::audit {

Check avalanche(const Subject& subject);
// The worst bias in that check which chance can explain, at the audit's level.
double avalanche_noise_floor(const Cipher& cipher);

Check key_sensitivity(const Subject& subject);

}  // namespace counterchain::audit
