#include "coordinator/analysis/audit/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/names.hpp"
#include "coordinator/analysis/audit/bias_curve.hpp"
#include "coordinator/analysis/audit/diffusion_checks.hpp"
#include "coordinator/analysis/audit/presentation.hpp"

namespace counterchain::audit {
namespace {

using Names = std::vector<std::string_view>;

Names failed_checks(const Audit& audit) {
  Names names;
  for (const Group& group : audit.groups) {
    for (const Check& check : group.checks) {
      if (check.grade == Grade::fail) {
        names.push_back(check.name);
      }
    }
  }
  return names;
}

std::string first_few(Names names) {
  constexpr std::size_t most = 2;
  if (names.size() <= most) {
    return names.empty() ? "none" : comma_separated(names);
  }
  return fmt::format("{} and {} more", fmt::join(std::span(names).first(most), ", "),
                     names.size() - most);
}

report::Table schemes_table(std::span<const Audit> audits) {
  report::Table table{
      .title = "The schemes compared",
      .header = {"Scheme", "Worst bias", "Noise floor", "Passed", "Failed", "Failed checks"},
      .name = "schemes"};
  for (const Audit& audit : audits) {
    const Scheme& scheme = audit.subject.scheme;
    table.rows.push_back(
        {scheme.description(), fmt::format("{:.4f}", avalanche_in(audit).value.value_or(NAN)),
         fmt::format("{:.4f}", avalanche_noise_floor(scheme.cipher())),
         std::to_string(count_graded(audit, Grade::pass)),
         std::to_string(count_graded(audit, Grade::fail)), first_few(failed_checks(audit))});
  }
  return table;
}

// Every audit makes the same checks in the same order.
report::Table checks_table(std::span<const Audit> audits, std::string title,
                           std::string (*cell)(const Check&)) {
  report::Table table{.title = std::move(title), .header = {"Check"}};
  for (const Audit& audit : audits) {
    table.header.push_back(audit.subject.scheme.description());
    std::size_t row = 0;
    for (const Group& group : audit.groups) {
      for (const Check& check : group.checks) {
        if (row == table.rows.size()) {
          table.rows.push_back({check.name});
        }
        table.rows[row++].push_back(cell(check));
      }
    }
  }
  return table;
}

std::string comparison_summary(std::span<const Audit> audits) {
  return fmt::format(
      "{} schemes as raw messages, with seed {}. A statistical check fails below p = {}.",
      audits.size(), audits.front().subject.seed, level);
}

std::vector<report::Finding> comparison_findings(std::span<const Audit> audits) {
  std::vector<report::Finding> findings;
  for (const BiasCurve& curve : bias_curves(audits)) {
    if (curve.by_rounds.size() > 1) {
      findings.push_back({"avalanche", reading_of(curve)});
    }
  }
  Names shared = failed_checks(audits.front());
  std::vector<std::string> passed_though_weak;
  for (const Audit& audit : audits) {
    const Names failed = failed_checks(audit);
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

// One for each cipher.
report::Gallery heat_maps(std::span<const Audit> audits) {
  report::Gallery all;
  const Cipher* last = nullptr;
  for (const Audit& audit : audits) {
    if (std::exchange(last, &audit.subject.scheme.cipher()) != &audit.subject.scheme.cipher()) {
      all.images.push_back(
          std::get<report::Gallery>(avalanche_in(audit).figures.front()).images.front());
    }
  }
  return all;
}

}  // namespace

std::string comparison_text(std::span<const Audit> audits) {
  std::string text = report::as_text(schemes_table(audits)) + "\n" +
                     report::wrapped(comparison_summary(audits)) + report::wrapped(caveat);
  for (const report::Finding& finding : comparison_findings(audits)) {
    text += report::wrapped(finding.label + ": " + finding.text, 2);
  }
  return text;
}

report::Page comparison_page(std::span<const Audit> audits) {
  report::Section overview{"Side by side", {schemes_table(audits)}};
  if (const std::optional<report::Plot> plot = bias_plot(bias_curves(audits))) {
    overview.blocks.insert(overview.blocks.begin(), *plot);
  }
  const auto verdict = [](const Check& check) { return std::string(name_of(check.grade)); };
  const auto value = [](const Check& check) { return figure(check.value); };
  return {
      .title = fmt::format("Audit of {} schemes", audits.size()),
      .summary = fmt::format("{} {}", comparison_summary(audits), caveat),
      .findings = comparison_findings(audits),
      .sections = {overview,
                   {"Every check",
                    {"The audit of one scheme alone explains each check, and shows its pictures.",
                     checks_table(audits, "Verdicts", verdict),
                     report::Details{checks_table(audits, "Values", value)}}},
                   {"Avalanche", {heat_maps(audits)}}}};
}

}  // namespace counterchain::audit
