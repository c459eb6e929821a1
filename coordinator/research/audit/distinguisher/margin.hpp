#pragma once

#include "coordinator/research/audit/check.hpp"
#include "coordinator/research/audit/distinguisher/witness.hpp"
#include "coordinator/research/report/directory.hpp"

namespace counterchain::audit {

// How many of a cipher's rounds can be told from random.
struct Margin {
  struct Step {
    unsigned rounds;
    std::optional<Witness> witness{};
    // What could not be tried.
    std::string note{};
    bool is_tested = true;
  };

  const Cipher* cipher;
  unsigned rounds;
  // From the fewest rounds, until two in a row show nothing.
  std::vector<Step> steps{};

  // Null if there is none.
  const Step* last_distinguished() const;
};

// Throws unless it takes `rounds=`, and works with fewer than all.
void require_rounds_to_climb(const Cipher& cipher);

// Of the subject's cipher, which is such a one. `starting` is told each number of rounds.
Margin climb(const Subject& subject, const std::function<void(unsigned)>& starting);

// Prints them, and fills the directory.
void publish(std::span<const Margin> margins, std::uint64_t seed,
             const report::Directory& directory);

}  // namespace counterchain::audit
