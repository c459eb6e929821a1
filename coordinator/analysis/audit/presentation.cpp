#include "coordinator/analysis/audit/presentation.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/names.hpp"
#include "coordinator/analysis/audit/mode_checks.hpp"
#include "coordinator/analysis/statistics.hpp"
#include "coordinator/report/json.hpp"

namespace counterchain::audit {
namespace {

report::Table table_of(std::string title, const std::vector<Check>& checks) {
  report::Table table{std::move(title), {"Check", "Value", "Ideal", "p", "Verdict"}};
  for (const Check& check : checks) {
    table.rows.push_back({check.name, figure(check.value), figure(check.expected),
                          report::number(or_nan(check.p_value), 2),
                          std::string(name_of(check.grade))});
  }
  return table;
}

// One for each failure, or one for them all if they are many.
void add_failures(const Group& group, std::vector<report::Finding>& findings) {
  constexpr std::size_t most_explained = 5;
  std::vector<std::string_view> names;
  std::vector<report::Finding> explained;
  for (const Check& check : group.checks) {
    if (check.grade == Grade::fail) {
      names.push_back(check.name);
      explained.push_back(
          {"fail", fmt::format("{} = {}. {}", check.name, figure(check.value), check.detail)});
    }
  }
  if (names.size() > most_explained) {
    explained = {{"fail", fmt::format("{}: {}.", group.title, comma_separated(names))}};
  }
  findings.insert(findings.end(), explained.begin(), explained.end());
}

std::string summary_of(const Audit& audit) {
  return fmt::format(
      "{} as a raw message, with seed {}. Checks passed: {}; failed: {}; not applicable: {}. A "
      "statistical check fails below p = {}.",
      audit.subject.scheme.description(), audit.subject.seed, count_graded(audit, Grade::pass),
      count_graded(audit, Grade::fail), count_graded(audit, Grade::not_applicable), level);
}

// The failures, then the weaknesses that are known without measuring.
std::vector<report::Finding> findings_of(const Audit& audit) {
  std::vector<report::Finding> findings;
  for (const Group& group : audit.groups) {
    add_failures(group, findings);
  }
  if (findings.empty()) {
    findings.push_back({"pass", "No check found a fault."});
  }
  for (const std::string& weakness : audit.subject.scheme.weaknesses()) {
    findings.push_back({"listed as weak", weakness + "."});
  }
  return findings;
}

}  // namespace

std::size_t count_graded(const Audit& audit, Grade grade) {
  std::size_t count = 0;
  for (const Group& group : audit.groups) {
    count += std::ranges::count(group.checks, grade, &Check::grade);
  }
  return count;
}

report::Table explained_table(std::string title, const std::vector<Check>& checks) {
  report::Table table = table_of(std::move(title), checks);
  table.header.emplace_back("Meaning");
  for (std::size_t i = 0; i < checks.size(); ++i) {
    table.rows[i].push_back(checks[i].detail);
  }
  return table;
}

std::string as_json(std::span<const Audit> audits) {
  Json json = Json::array();
  for (const Audit& audit : audits) {
    for (const Group& group : audit.groups) {
      for (const Check& check : group.checks) {
        json.push_back({{"name", check.name},
                        {"value", or_nan(check.value)},
                        {"expected", or_nan(check.expected)},
                        {"verdict", name_of(check.grade)},
                        {"p_value", or_nan(check.p_value)},
                        {"detail", check.detail},
                        {"scheme", audit.subject.scheme.description()},
                        {"seed", audit.subject.seed}});
      }
    }
  }
  return json_text(json);
}

std::string as_text(const Audit& audit) {
  std::string text = report::as_text(audit.modes) + "\n";
  for (const Group& group : audit.groups) {
    text += report::as_text(table_of(group.title, group.checks)) + "\n";
  }
  text += report::wrapped(summary_of(audit)) + report::wrapped(caveat);
  for (const report::Finding& finding : findings_of(audit)) {
    text += report::wrapped(finding.label + ": " + finding.text, 2);
  }
  return text;
}

report::Page as_page(const Audit& audit) {
  report::Page page{.title = "Audit of " + audit.subject.scheme.description(),
                    .summary = fmt::format("{} {}", summary_of(audit), caveat),
                    .findings = findings_of(audit),
                    .sections = {{"The picture", {audit.pictures}}}};
  for (const Group& group : audit.groups) {
    report::Section section{group.title, {group.introduction, explained_table("", group.checks)}};
    for (const Check& check : group.checks) {
      section.blocks.insert(section.blocks.end(), check.figures.begin(), check.figures.end());
    }
    page.sections.push_back(std::move(section));
  }
  page.sections.push_back({"Modes", {audit.modes, std::string(modes_key)}});
  return page;
}

}  // namespace counterchain::audit
