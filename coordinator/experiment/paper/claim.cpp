#include "coordinator/experiment/paper/claim.hpp"

#include "coordinator/report/json.hpp"

namespace counterchain {

std::string_view name_of(Verdict verdict) {
  if (verdict == Verdict::not_testable) {
    return "not testable";
  }
  return verdict == Verdict::holds ? "holds" : "does not hold";
}

std::string claims_json(const std::vector<PaperReport>& reports) {
  Json list = Json::array();
  for (const PaperReport& report : reports) {
    for (const Claim& claim : report.claims) {
      list.push_back({{"paper", report.paper},
                      {"claim", claim.claim},
                      {"reported", claim.reported},
                      {"observed", claim.observed},
                      {"rule", claim.rule},
                      {"timing", claim.timing},
                      {"verdict", name_of(claim.verdict)},
                      {"note", claim.note},
                      {"emulated", claim.emulated}});
    }
  }
  return json_text(list);
}

}  // namespace counterchain
