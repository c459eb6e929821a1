#pragma once

#include "coordinator/analysis/audit/check.hpp"

// What a mode does with changed and repeated messages.
namespace counterchain::audit {

// The size of the message in the Counter Chain paper's comparison.
inline constexpr std::size_t message_blocks = 1000;

struct ModeBehaviour {
  Scheme scheme;
  // One bit is flipped in each block of a raw message in turn, head and trailer included.
  std::size_t flips = 0;
  std::size_t flips_caught = 0;
  // The most plaintext blocks that one unnoticed flip spoiled.
  std::optional<std::size_t> blocks_spoiled{};
  // The ciphertext blocks that change with the first plaintext block.
  std::size_t blocks_chained = 0;
  // Those that change when the message is encrypted again under a new IV.
  std::size_t blocks_fresh = 0;
};

ModeBehaviour behaviour_of(const Subject& subject);

// tamper-detection, sealed-tamper-detection, error-propagation, chain-dependency, fresh-ciphertext.
std::vector<Check> mode_checks(const Subject& subject);

// Every mode that suits the subject's cipher, without block keys.
report::Table compare_modes(const Subject& subject);

inline constexpr std::string_view modes_key =
    "Chained: ciphertext blocks that change with the first plaintext block, and so cannot be "
    "encrypted at once. Spoiled: plaintext blocks lost to one unnoticed flipped bit. Caught: flips "
    "that the mode's own MAC or tag refuses. Fresh: a repeated message gets a new ciphertext, "
    "given a new IV or counter. Added: bytes beyond the padding. Ciphers: those that the mode can "
    "use.";

}  // namespace counterchain::audit
