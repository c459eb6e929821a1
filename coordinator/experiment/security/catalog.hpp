#pragma once

#include "coordinator/analysis/audit/check.hpp"

// The checks that a paper's claims can name.
namespace counterchain {

struct SecuritySettings {
  bool quick = false;
  std::uint64_t seed = 1;
  // Zero for 4, or for 1 in a quick run.
  std::size_t practrand_keys = 0;
};

// Those of `audit`, and `nist` for all of that suite, `practrand` and `logistic-paper-range`.
std::vector<std::string_view> check_names();

// That check, and those that are made along with it. Their figures are pictures and tables.
std::vector<audit::Check> checks_with(std::string_view name, const audit::Subject& subject,
                                      const SecuritySettings& settings);

}  // namespace counterchain
