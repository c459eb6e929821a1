#pragma once

#include "coordinator/analysis/audit/check.hpp"
#include "coordinator/experiment/security/security.hpp"

namespace counterchain {

// Collects one paper's security claims and what they rest on.
struct SecurityEvidence {
  audit::Subject subject(const SchemeNames& names) const;
  void show(const audit::Subject& subject, const std::vector<audit::Check>& checks);

  SecuritySettings settings;
  std::vector<Claim> claims{};
  std::vector<report::Block> blocks{};
};

// The claim, with what the checks found. It holds unless one of them fails.
Claim judged_by(const std::vector<audit::Check>& checks, Claim claim);

// A claim that an argument, given as its rule, disproves.
Claim refuted(Claim claim);

void judge_counter_chain(SecurityEvidence& evidence);
void judge_double_des(SecurityEvidence& evidence);
void judge_speck(SecurityEvidence& evidence);
void judge_serpent_lorenz(SecurityEvidence& evidence);
void judge_serpent_logistic(SecurityEvidence& evidence);

}  // namespace counterchain
