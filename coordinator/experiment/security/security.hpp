#pragma once

#include <cstdint>

#include "coordinator/experiment/paper/claim.hpp"

namespace counterchain {

struct SecuritySettings {
  bool quick = false;
  std::uint64_t seed = 1;
  // Zero for 4, or for 1 in a quick run.
  std::size_t practrand_keys = 0;
};

// Judges what the report's paper says about security, and adds the evidence as a section.
void add_security_claims(const SecuritySettings& settings, PaperReport& report);

}  // namespace counterchain
