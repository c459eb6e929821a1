#pragma once

#include <list>

#include "coordinator/experiment/paper/paper.hpp"
#include "coordinator/experiment/security/catalog.hpp"

namespace counterchain {

// Judges one paper's claims about security. It makes each check once.
class Auditor {
 public:
  explicit Auditor(const SecuritySettings& settings) : settings_(settings) {}

  Claim judge(Claim claim, const AuditTest& test);
  // The checks that the claims have named, with their pictures.
  std::vector<report::Block> evidence(std::string_view paper) const;

 private:
  struct Audited {
    audit::Subject subject;
    std::vector<audit::Check> made{};
    std::vector<audit::Check> cited{};
  };

  std::vector<audit::Check> cite(const SchemeNames& names, const std::vector<std::string>& checks);

  SecuritySettings settings_;
  std::list<Audited> audited_;
};

}  // namespace counterchain
