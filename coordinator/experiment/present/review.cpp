#include "coordinator/experiment/present/review.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/program/program.hpp"
#include "coordinator/experiment/paper/judge.hpp"
#include "coordinator/experiment/present/paper_figures.hpp"

namespace counterchain {
namespace {

std::string agreement_in(const Claim& claim) {
  if (claim.agreement.empty() || claim.agreement == "unclear") {
    return "";
  }
  return fmt::format(" Ours {}{} the paper's figure.", claim.agreement == "matches" ? "" : "is ",
                     claim.agreement);
}

report::Card card_for(const Claim& claim) {
  report::Card card{
      std::string(name_of(claim.finding)),
      claim.claim,
      {{"Paper", claim.reported}, {"Here", claim.observed + "." + agreement_in(claim)}},
      {{"Rule", claim.rule}}};
  const auto add = [](std::vector<report::Fact>& facts, const char* name, const std::string& text) {
    if (!text.empty()) {
      facts.push_back({name, text});
    }
  };
  add(claim.finding == Finding::confirmed ? card.folded : card.facts, "Hardware", claim.condition);
  add(card.folded, "Not judged", claim.asides);
  add(card.folded, "Source", claim.source);
  add(claim.finding == Finding::refuted ? card.facts : card.folded, "Note", claim.note);
  return card;
}

void print_finding(const Claim& claim) {
  constexpr std::size_t indent = 15;
  const std::string_view finding = name_of(claim.finding);
  const bool shows_condition = claim.finding != Finding::confirmed && !claim.condition.empty();
  print(report::wrapped(claim.claim, indent).replace(0, finding.size(), finding) +
        report::wrapped(
            fmt::format("Paper: {}. Here: {}.{}{}", claim.reported, claim.whole_observation(),
                        agreement_in(claim), shows_condition ? " " + claim.condition : ""),
            indent));
}

report::Table table_of(const Paper& paper, const std::vector<Claim>& claims) {
  report::Table table{.title = "The claims of " + paper.title,
                      .header = {"claim", "finding", "paper", "here"},
                      .name = paper.name + "-claims"};
  for (const Claim& claim : claims) {
    table.rows.push_back(
        {claim.claim, std::string(name_of(claim.finding)), claim.reported, claim.observed});
  }
  return table;
}

std::vector<Claim> judge_all(const Dossier& dossier, Auditor& auditor) {
  std::vector<Claim> claims;
  for (const auto& [claim, test] : dossier.paper.claims) {
    if (const auto* speed = std::get_if<SpeedTest>(&test)) {
      claims.push_back(judge(claim, *speed, dossier));
    } else if (const auto* audit = std::get_if<AuditTest>(&test)) {
      claims.push_back(auditor.judge(claim, *audit));
    } else {
      claims.push_back(claim);
    }
  }
  return claims;
}

constexpr std::string_view findings_method =
    "Each claim's rule is fixed before the run, in the paper's file, with the words that it comes "
    "from. Its figure is worked out in each round, from runs close in time, and its interval is "
    "for the median of those figures. An undecided claim is run again, and all its intervals "
    "together keep 95% confidence however long that goes on. Tables and plots use only the rounds "
    "that all of a paper's configurations ran.";
constexpr std::string_view findings_key =
    "Confirmed: the whole interval meets the rule, or counting or reasoning settles it. "
    "Conditional: it holds on some hardware that the paper does not rule out. Refuted: the whole "
    "interval fails the rule, on all the hardware tried that fits the paper. Inconclusive: the "
    "interval crosses the bound, or the host was too busy. Fitted: the figure was used to "
    "calibrate.";

}  // namespace

void Review::add(const Paper& paper, const Setup& setup, const std::vector<Outcome>& outcomes) {
  print(fmt::format("== {}\n\n", paper.name));
  const Dossier dossier(paper, setup, outcomes);
  PaperFigures figures = figures_of(paper, setup, outcomes);
  if (figures.lead && (opening_.empty() || (figures.is_headline && !opens_with_a_headline_))) {
    opening_ = {network_of(dossier, outcomes), *figures.lead};
    opens_with_a_headline_ = figures.is_headline;
  }

  Auditor auditor(settings_);
  const std::vector<Claim> claims = judge_all(dossier, auditor);
  report::Section section{paper.title, std::move(figures.introduction)};
  for (const Claim& claim : claims) {
    print_finding(claim);
    section.blocks.emplace_back(card_for(claim));
    claims_.push_back(json_of(claim, paper.name));
    ++counts_[claim.finding];
  }
  print("\n");
  std::ranges::move(figures.blocks, std::back_inserter(section.blocks));
  std::ranges::move(auditor.evidence(paper.name), std::back_inserter(section.blocks));

  report::Score& score =
      scores_.rows.emplace_back(report::Score{page_.sections.size(), paper.name, {}});
  for (const Finding finding : all_findings) {
    score.counts.emplace_back(name_of(finding),
                              std::ranges::count(claims, finding, &Claim::finding));
  }
  page_.sections.push_back(std::move(section));
  page_.unshown.push_back(table_of(paper, claims));
}

void Review::finish(const Json& summary, const report::Directory& directory) {
  std::vector<std::string> counts;
  counts.reserve(counts_.size());
  for (const auto& [finding, count] : counts_) {
    counts.push_back(fmt::format("{} {}", count, name_of(finding)));
  }
  page_.summary = fmt::format(
      "Claims in this {}run: {}{}.{} A finding follows from the rule stated with it, and does not "
      "say that the authors measured wrongly.",
      settings_.quick ? "quick " : "", counts.empty() ? "none" : "", fmt::join(counts, ", "),
      note_if_unfinished(summary));
  page_.opening = opening_;
  page_.opening.emplace_back(scores_);
  report::Section& method = page_.sections.emplace_back(method_section(summary));
  method.blocks.insert(method.blocks.begin(),
                       {std::string(findings_key), std::string(findings_method)});
  print(report::wrapped(page_.summary));
  publish(page_, directory);
}

}  // namespace counterchain
