#pragma once

#include <list>

#include "coordinator/research/audit/audit.hpp"
#include "coordinator/research/papers/paper.hpp"

namespace counterchain {

// A table, and the plots and pictures of it.
struct AuditRendering {
  report::Table table;
  std::vector<report::Plot> plots{};
  report::Gallery pictures{};
};

// Judges one paper's claims about security, and fills its exhibits of checks. It makes each check
// once, and gives each picture once.
class Auditor {
 public:
  explicit Auditor(const audit::SecuritySettings& settings) : settings_(settings) {}

  Claim judge(Claim claim, const AuditTest& test);
  AuditRendering render(const AuditExhibit& exhibit, std::string_view paper);
  // Of the checks that the claims have named: a table for each scheme, and their pictures.
  std::vector<report::Block> cited_tables(std::string_view paper) const;
  report::Gallery cited_pictures();

 private:
  struct Audited {
    audit::Subject subject;
    std::vector<audit::Check> made{};
    std::vector<audit::Check> cited{};
  };

  Audited& audited(const SchemeNames& names);
  std::vector<audit::Check> checks_named(const std::string& name, Audited& of) const;
  std::vector<audit::Check> cite(const SchemeNames& names, const std::vector<std::string>& checks);
  std::vector<report::Image> new_pictures_of(const audit::Check& check);

  audit::SecuritySettings settings_;
  std::list<Audited> audited_;
  std::vector<Bytes> pictured_;
};

}  // namespace counterchain
