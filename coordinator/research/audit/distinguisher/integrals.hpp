#pragma once

#include "coordinator/research/audit/check.hpp"
#include "coordinator/research/audit/distinguisher/witness.hpp"

namespace counterchain::audit {

// Over all values of one byte, or of two neighbouring ones.
std::optional<Witness> find_integral(const Subject& subject, const Cipher& cipher,
                                     std::size_t size);

// Four bytes that this cipher of very few rounds mixes only with each other, as AES does a
// diagonal. All their values carry an integral of one byte a round further.
std::optional<BlockBits> closed_group_in(const Subject& subject, const Cipher& cipher);

// Whether the sums over those bytes are zero in all of the mask, under new keys.
std::optional<Witness> confirm_integral(const Subject& subject, const Cipher& cipher,
                                        const BlockBits& bytes, const BlockBits& mask);

}  // namespace counterchain::audit
