#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "common/base/host.hpp"
#include "coordinator/analysis/audit/presentation.hpp"
#include "coordinator/experiment/security/security_evidence.hpp"

namespace counterchain {

audit::Subject SecurityEvidence::subject(const SchemeNames& names) const {
  return {Scheme(names), settings.seed, available_cores()};
}

void SecurityEvidence::show(const audit::Subject& subject,
                            const std::vector<audit::Check>& checks) {
  blocks.emplace_back(audit::explained_table(subject.scheme.description(), checks));
}

Claim judged_by(const std::vector<audit::Check>& checks, Claim claim) {
  if (claim.observed.empty()) {
    std::vector<std::string> found(checks.size());
    std::ranges::transform(checks, found.begin(), [](const audit::Check& check) {
      return fmt::format("{} = {} ({})", check.name, audit::figure(check.value),
                         name_of(check.grade));
    });
    claim.observed = fmt::format("{}", fmt::join(found, ", "));
  }
  claim.verdict = holds_if(std::ranges::count(checks, Grade::fail, &audit::Check::grade) == 0);
  return claim;
}

Claim refuted(Claim claim) {
  claim.timing = "argument";
  claim.verdict = Verdict::does_not_hold;
  return claim;
}

void add_security_claims(const SecuritySettings& settings, PaperReport& report) {
  static const std::map<std::string_view, void (*)(SecurityEvidence&)> judges{
      {"counter-chain", judge_counter_chain},
      {"double-des", judge_double_des},
      {"speck", judge_speck},
      {"serpent-lorenz", judge_serpent_lorenz},
      {"serpent-logistic", judge_serpent_logistic}};
  const auto judge = judges.find(report.paper);
  if (judge == judges.end()) {
    return;
  }
  SecurityEvidence evidence{settings};
  judge->second(evidence);
  std::ranges::move(evidence.claims, std::back_inserter(report.claims));
  if (!evidence.blocks.empty()) {
    report.sections.push_back({report.paper + ": security", std::move(evidence.blocks)});
  }
}

}  // namespace counterchain
