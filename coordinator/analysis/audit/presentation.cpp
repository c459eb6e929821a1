#include "coordinator/analysis/audit/presentation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/names.hpp"
#include "coordinator/analysis/audit/bias_curve.hpp"
#include "coordinator/analysis/audit/diffusion_checks.hpp"
#include "coordinator/analysis/audit/mode_checks.hpp"
#include "coordinator/analysis/audit/picture_checks.hpp"
#include "coordinator/analysis/statistics.hpp"
#include "coordinator/report/json.hpp"

namespace counterchain::audit {
namespace {

using Names = std::vector<std::string_view>;

Names graded(const Audit& audit, Grade grade) {
  Names names;
  for (const Check& check : audit.checks()) {
    if (check.grade == grade) {
      names.push_back(check.name);
    }
  }
  return names;
}

// Completes the page's summary, and ends the terminal's text with that and the findings.
Presentation concluded(Presentation shown) {
  constexpr std::string_view caveat =
      "Passing proves nothing: in ctr, Speck passes every check with 10 of its 32 rounds.";
  shown.page.summary += fmt::format(" A statistical check fails below p = {}.", level);
  shown.text += report::wrapped(shown.page.summary) + report::wrapped(caveat);
  shown.page.summary += fmt::format(" {}", caveat);
  for (const report::Finding& finding : shown.page.findings) {
    shown.text += report::wrapped(finding.label + ": " + finding.text, 2);
  }
  return shown;
}

// The failures, then the weaknesses that are known without measuring.
std::vector<report::Finding> findings_of(const Audit& audit) {
  // More failures in a group are only named.
  constexpr std::size_t most_explained = 5;
  std::vector<report::Finding> findings;
  for (const Group& group : audit.groups) {
    Names names;
    for (const Check& check : group.checks) {
      if (check.grade == Grade::fail) {
        names.push_back(check.name);
        findings.push_back(
            {"fail", fmt::format("{} = {}. {}", check.name, figure(check.value), check.detail)});
      }
    }
    if (names.size() > most_explained) {
      findings.resize(findings.size() - names.size());
      findings.push_back({"fail", fmt::format("{}: {}.", group.title, comma_separated(names))});
    }
  }
  if (findings.empty()) {
    findings.push_back({"pass", "No check found a fault."});
  }
  for (const std::string& weakness : audit.subject.scheme.weaknesses()) {
    findings.push_back({"listed as weak", weakness + "."});
  }
  return findings;
}

std::vector<report::Finding> findings_of(std::span<const Audit> audits) {
  std::vector<report::Finding> findings = bias_findings(audits);
  Names shared = graded(audits.front(), Grade::fail);
  std::vector<std::string> passed_though_weak;
  for (const Audit& audit : audits) {
    const Names failed = graded(audit, Grade::fail);
    std::erase_if(shared, [&](auto name) { return std::ranges::count(failed, name) == 0; });
    if (failed.empty() && !audit.subject.scheme.weaknesses().empty()) {
      passed_though_weak.push_back(audit.subject.scheme.description());
    }
  }
  if (!shared.empty()) {
    findings.push_back(
        {"fail", fmt::format("All {} schemes fail {}.", audits.size(), comma_separated(shared))});
  }
  if (!passed_though_weak.empty()) {
    findings.push_back({"listed as weak", fmt::format("No check found a fault in {}.",
                                                      fmt::join(passed_though_weak, ", "))});
  }
  return findings;
}

std::string first_few(const Names& names) {
  constexpr std::size_t most = 2;
  if (names.size() <= most) {
    return names.empty() ? "none" : comma_separated(names);
  }
  return fmt::format("{} and {} more", fmt::join(std::span(names).first(most), ", "),
                     names.size() - most);
}

}  // namespace

report::Table explained_table(std::string title, const std::vector<Check>& checks) {
  report::Table table{std::move(title), {"Check", "Value", "Ideal", "p", "Verdict", "Meaning"}};
  for (const Check& check : checks) {
    table.rows.push_back({check.name, figure(check.value), figure(check.expected),
                          report::number(or_nan(check.p_value), 2),
                          std::string(name_of(check.grade)), check.detail});
  }
  return table;
}

std::string as_json(std::span<const Audit> audits) {
  Json json = Json::array();
  for (const Audit& audit : audits) {
    for (const Check& check : audit.checks()) {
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
  return json_text(json);
}

Presentation present(const Audit& audit, const Picture& picture) {
  const Subject& subject = audit.subject;
  report::Page page{
      .title = "Audit of " + subject.scheme.description(),
      .summary = fmt::format(
          "{} as a raw message, with seed {}. Checks passed: {}; failed: {}; not applicable: {}.",
          subject.scheme.description(), subject.seed, graded(audit, Grade::pass).size(),
          graded(audit, Grade::fail).size(), graded(audit, Grade::not_applicable).size()),
      .findings = findings_of(audit),
      .sections = {{"The picture", {plain_and_encrypted(subject, picture)}}}};
  const report::Table modes = compare_modes(subject);
  std::string text = report::as_text(modes) + "\n";
  for (const Group& group : audit.groups) {
    report::Table brief = explained_table(group.title, group.checks);
    // A terminal has no room for the meanings.
    brief.header.pop_back();
    text += report::as_text(brief) + "\n";
    report::Section section{group.title, {group.introduction, explained_table("", group.checks)}};
    for (const Check& check : group.checks) {
      section.blocks.insert(section.blocks.end(), check.figures.begin(), check.figures.end());
    }
    page.sections.push_back(std::move(section));
  }
  page.sections.push_back({"Modes", {modes, std::string(modes_key)}});
  return concluded({std::move(page), text, modes});
}

Presentation compare(std::span<const Audit> audits) {
  report::Table schemes{
      .title = "The schemes compared",
      .header = {"Scheme", "Worst bias", "Noise floor", "Passed", "Failed", "Failed checks"},
      .name = "schemes"};
  // Every audit makes the same checks in the same order.
  report::Table verdicts{"Verdicts", {"Check"}};
  for (const Check& check : audits.front().checks()) {
    verdicts.rows.push_back({check.name});
  }
  report::Table values{"Values", verdicts.header, verdicts.rows};
  report::Gallery heat_maps;
  const Cipher* last_cipher = nullptr;
  for (const Audit& audit : audits) {
    const Scheme& scheme = audit.subject.scheme;
    const Names failed = graded(audit, Grade::fail);
    schemes.rows.push_back({scheme.description(),
                            fmt::format("{:.4f}", or_nan(audit.avalanche().value)),
                            fmt::format("{:.4f}", avalanche_noise_floor(scheme.cipher())),
                            std::to_string(graded(audit, Grade::pass).size()),
                            std::to_string(failed.size()), first_few(failed)});
    verdicts.header.push_back(scheme.description());
    values.header.push_back(scheme.description());
    for (std::size_t row = 0; const Check& check : audit.checks()) {
      verdicts.rows[row].emplace_back(name_of(check.grade));
      values.rows[row++].push_back(figure(check.value));
    }
    if (std::exchange(last_cipher, &scheme.cipher()) != &scheme.cipher()) {
      heat_maps.images.push_back(
          std::get<report::Gallery>(audit.avalanche().figures.front()).images.front());
    }
  }
  report::Section overview{"Side by side", {schemes}};
  if (const std::optional<report::Plot> plot = bias_plot(audits)) {
    overview.blocks.insert(overview.blocks.begin(), *plot);
  }
  report::Page page{
      .title = fmt::format("Audit of {} schemes", audits.size()),
      .summary = fmt::format("{} schemes as raw messages, with seed {}.", audits.size(),
                             audits.front().subject.seed),
      .findings = findings_of(audits),
      .sections = {overview,
                   {"Every check",
                    {"The audit of one scheme alone explains each check, and shows its pictures.",
                     verdicts, report::Details{values}}},
                   {"Avalanche", {heat_maps}}}};
  return concluded({std::move(page), report::as_text(schemes) + "\n"});
}

}  // namespace counterchain::audit
