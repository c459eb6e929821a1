#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "common/base/names.hpp"
#include "common/crypto/cipher/variants.hpp"
#include "common/program/log.hpp"
#include "common/program/program.hpp"
#include "coordinator/research/audit/audit.hpp"
#include "coordinator/research/report/json.hpp"

namespace counterchain::audit {
namespace {

// The avalanche check against the number of rounds, for one cipher with one size of key.
struct BiasCurve {
  std::string cipher;
  unsigned usual_rounds = 0;
  double noise_floor = 0;
  std::map<unsigned, const Check*> by_rounds{};
};

std::vector<BiasCurve> bias_curves(std::span<const Audit> audits) {
  std::vector<BiasCurve> curves;
  for (const Audit& audit : audits) {
    const Cipher& cipher = audit.subject.scheme.cipher();
    if (const std::optional<Variant> variant = variant_of(cipher)) {
      const std::string name = variant->with_usual_rounds().name();
      auto curve = std::ranges::find(curves, name, &BiasCurve::cipher);
      if (curve == curves.end()) {
        curve = curves.insert(curve, {name, variant->key->rounds, avalanche_noise_floor(cipher)});
      }
      // The check is of the cipher alone, so every mode gives the same.
      curve->by_rounds[variant->rounds] = &audit.avalanche();
    }
  }
  return curves;
}

std::string reading_of(const BiasCurve& curve) {
  const auto& points = curve.by_rounds;
  const auto last_biased =
      std::ranges::find_if(points.rbegin(), points.rend(),
                           [](const auto& point) { return point.second->grade == Grade::fail; });
  const std::string subject =
      fmt::format("The bias of {}, which usually has {} rounds,", curve.cipher, curve.usual_rounds);
  if (last_biased == points.rend()) {
    return fmt::format("{} is under the noise floor even with {}.", subject, points.begin()->first);
  }
  const std::string shown =
      fmt::format("{} with {}", figure(last_biased->second->value), last_biased->first);
  return last_biased == points.rbegin()
             ? fmt::format("{} is still {}.", subject, shown)
             : fmt::format("{} is {}, and under the noise floor with {}.", subject, shown,
                           last_biased.base()->first);
}

// Nothing if there are not two points to compare.
std::optional<report::Plot> bias_plot(std::span<const Audit> audits) {
  const std::vector<BiasCurve> curves = bias_curves(audits);
  if (curves.empty() || (curves.size() == 1 && curves.front().by_rounds.size() == 1)) {
    return std::nullopt;
  }
  report::Plot plot{
      .name = "bias-by-rounds",
      .title = "Worst avalanche bias against the rounds",
      .x = {"rounds"},
      .y = {.label = "worst bias", .logarithmic = true, .least = 0.005, .most = 0.6},
      .notes = {"Under the noise floor a bias cannot be seen, which proves nothing."}};
  std::set<unsigned> counts;
  // It differs with the size of a block.
  std::set<double> floors;
  for (const BiasCurve& curve : curves) {
    report::Series& series = plot.series.emplace_back(report::Series{curve.cipher});
    for (const auto& [rounds, check] : curve.by_rounds) {
      series.points.push_back({static_cast<double>(rounds), check->value.value_or(NAN)});
      counts.insert(rounds);
    }
    floors.insert(curve.noise_floor);
  }
  for (const unsigned rounds : counts) {
    plot.x.ticks.push_back({static_cast<double>(rounds), std::to_string(rounds)});
  }
  const double left = *counts.begin() - 0.5;
  const double right = *counts.rbegin() + 0.5;
  plot.x.least = left;
  plot.x.most = right;
  for (const double height : floors) {
    plot.series.push_back({.name = "noise floor, " + report::number(height),
                           .points = {{left, height}, {right, height}},
                           .dashed = true,
                           .colour = report::grey});
  }
  return plot;
}

// Where each cipher's bias sinks into the noise.
std::vector<report::Finding> bias_findings(std::span<const Audit> audits) {
  std::vector<report::Finding> findings;
  for (const BiasCurve& curve : bias_curves(audits)) {
    if (curve.by_rounds.size() > 1) {
      findings.push_back({"avalanche", reading_of(curve)});
    }
  }
  return findings;
}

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

// The content of audit.json.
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

// Each of these two adds the tables for a terminal to `text`.
report::Page page_of(const Audit& audit, const Picture& picture, const report::Table& modes,
                     std::string& text) {
  const Subject& subject = audit.subject;
  report::Page page{
      .title = "Audit of " + subject.scheme.description(),
      .summary = fmt::format(
          "{} as a raw message, with seed {}. Checks passed: {}; failed: {}; not applicable: {}.",
          subject.scheme.description(), subject.seed, graded(audit, Grade::pass).size(),
          graded(audit, Grade::fail).size(), graded(audit, Grade::not_applicable).size()),
      .findings = findings_of(audit),
      .sections = {{"The picture", {plain_and_encrypted(subject, picture)}}}};
  text += report::as_text(modes) + "\n";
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
  return page;
}

report::Page page_of(std::span<const Audit> audits, std::string& text) {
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
  text += report::as_text(schemes) + "\n";
  return {
      .title = fmt::format("Audit of {} schemes", audits.size()),
      .summary = fmt::format("{} schemes as raw messages, with seed {}.", audits.size(),
                             audits.front().subject.seed),
      .findings = findings_of(audits),
      .sections = {overview,
                   {"Every check",
                    {"The audit of one scheme alone explains each check, and shows its pictures.",
                     verdicts, report::Details{values}}},
                   {"Avalanche", {heat_maps}}}};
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

void publish(std::span<const Audit> audits, const Picture& picture,
             const report::Directory& directory) {
  constexpr std::string_view caveat =
      "Passing proves nothing: in ctr, Speck passes every check with 11 of its 32 rounds.";
  const bool alone = audits.size() == 1;
  const report::Table modes = alone ? compare_modes(audits[0].subject) : report::Table();
  std::string text;
  report::Page page = alone ? page_of(audits[0], picture, modes, text) : page_of(audits, text);
  page.summary += fmt::format(" A statistical check fails below p = {}.", level);
  text += report::wrapped(page.summary) + report::wrapped(caveat);
  page.summary += fmt::format(" {}", caveat);
  for (const report::Finding& finding : page.findings) {
    text += report::wrapped(finding.label + ": " + finding.text, 2);
  }
  log::status("");
  directory.remove_results();
  directory.write("audit.json", as_json(audits));
  if (alone) {
    directory.write("modes.csv", report::as_csv(modes));
  }
  directory.write(page);
  print(text);
  log::info("wrote " + (directory.path() / "report.html").string());
}

}  // namespace counterchain::audit
