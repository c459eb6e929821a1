#pragma once

#include "coordinator/analysis/audit/check.hpp"

// Whether anything repeats, or shows through, when the plaintext is constant.
namespace counterchain::audit {

Check repeated_blocks(const Subject& subject);
Check block_key_period(const Subject& subject);

// Each sequence is the ciphertext of zeros under a key of its own.
std::vector<Check> nist_checks(const Subject& subject, std::size_t sequences);

// How many keys back the last of these block keys occurred before, if it did.
std::optional<std::size_t> period_of(ByteView keys);

}  // namespace counterchain::audit
