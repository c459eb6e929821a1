#pragma once

#include "coordinator/analysis/audit/check.hpp"
#include "coordinator/analysis/audit/picture.hpp"

// How ciphertext relates to its plaintext, and to the ciphertext of a plaintext much like it.
// Two messages share a key, and each has its own IV.
namespace counterchain::audit {

Check plaintext_correlation(const Subject& subject, const Picture& plain);
Check linear(const Subject& subject);
Check differential(const Subject& subject);

// npcr and uaci.
std::vector<Check> one_pixel_checks(const Subject& subject, const Picture& plain);
// The exception: those two under one IV, as papers on image encryption define them.
std::vector<Check> same_iv_checks(const Subject& subject, const Picture& plain);

}  // namespace counterchain::audit
