#include "coordinator/experiment/paper/claim.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace counterchain {

std::string_view name_of(Finding finding) {
  constexpr std::array<std::string_view, all_findings.size()> names{
      "confirmed", "conditional", "refuted", "inconclusive", "fitted", "not testable"};
  return names.at(static_cast<std::size_t>(finding));
}

Finding Bounds::finding_for(const Estimate& estimate) const {
  if (!any()) {
    return Finding::not_testable;
  }
  const double lowest = least.value_or(-HUGE_VAL);
  const double highest = most.value_or(HUGE_VAL);
  if (estimate.low >= lowest && estimate.high <= highest) {
    return Finding::confirmed;
  }
  return estimate.high < lowest || estimate.low > highest ? Finding::refuted
                                                          : Finding::inconclusive;
}

double Bounds::margin_of(double value) const {
  return std::min(value - least.value_or(-HUGE_VAL), most.value_or(HUGE_VAL) - value);
}

std::string Bounds::text(std::string_view suffix) const {
  if (least && most) {
    return *least == *most ? fmt::format("{:g}{}", *least, suffix)
                           : fmt::format("from {1:g}{0} to {2:g}{0}", suffix, *least, *most);
  }
  return fmt::format("at {} {:g}{}", least ? "least" : "most", least.value_or(most.value_or(0)),
                     suffix);
}

Json json_of(const Claim& claim, std::string_view paper) {
  // JSON has null for what is not finite.
  const Estimate estimate = claim.estimate.value_or(Estimate{NAN, NAN, NAN});
  return {{"paper", paper},
          {"claim", claim.claim},
          {"reported", claim.reported},
          {"observed", claim.whole_observation()},
          {"rule", claim.rule},
          {"timing", claim.timing},
          {"note", claim.whole_note()},
          {"emulated", claim.emulated},
          {"finding", name_of(claim.finding)},
          {"value", estimate.value},
          {"low", estimate.low},
          {"high", estimate.high},
          {"least", claim.bounds.least.value_or(NAN)},
          {"most", claim.bounds.most.value_or(NAN)},
          {"agreement", claim.agreement.empty() ? Json() : Json(claim.agreement)},
          {"source", claim.source}};
}

}  // namespace counterchain
