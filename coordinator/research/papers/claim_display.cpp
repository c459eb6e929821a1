#include "coordinator/research/papers/claim_display.hpp"

#include <fmt/core.h>

namespace counterchain {
namespace {

constexpr std::size_t finding_width = 15;

std::string agreement_in(const Claim& claim) {
  if (claim.agreement.empty() || claim.agreement == "unclear" || claim.finding == Finding::fitted) {
    return "";
  }
  if (claim.agreement == "matches") {
    return "Our figure matches the paper's.";
  }
  return fmt::format("Our figure is {} than the paper's.",
                     claim.agreement == "above" ? "higher" : "lower");
}

}  // namespace

std::string_view meaning_of(Finding finding) {
  constexpr std::array<std::string_view, all_findings.size()> meanings{
      "Our runs, or counting or reasoning, bear it out.",
      "It holds on some hardware that the paper may have had, but we cannot show it on all.",
      "Our runs or reasoning contradict it, on all the hardware tried. That does not say that the "
      "authors measured wrongly.",
      "Our runs varied too much to decide, or were on too few kinds of hardware.",
      "We used this figure to set the speed of our nodes, so it proves nothing.",
      "Nothing that we run can decide it."};
  return meanings.at(static_cast<std::size_t>(finding));
}

report::Card card_for(const Claim& claim) {
  report::Card card{std::string(name_of(claim.finding)), claim.claim};
  const auto add = [&](bool shown, const char* name, const std::string& text) {
    if (!text.empty()) {
      (shown ? card.facts : card.folded).push_back({name, text});
    }
  };
  const bool is_open = claim.finding == Finding::inconclusive;
  add(true, "Paper", claim.reported);
  add(true, "Here", joined_by(" ", {claim.observed, agreement_in(claim)}));
  add(is_open, "Certainty", claim.certainty);
  add(is_open || claim.finding == Finding::conditional, "Hardware", claim.condition);
  add(claim.assumes_hardware, "Also", claim.asides);
  add(true, "Note", claim.note);
  add(false, "Rule", claim.rule == claim.observed ? "" : claim.rule);
  add(false, "Source", claim.source);
  return card;
}

std::string line_for(const Claim& claim) {
  return fmt::format("{:{}}{}{}\n", name_of(claim.finding), finding_width, plain_text(claim.claim),
                     claim.brief.empty() ? "" : " [" + plain_text(claim.brief) + "]");
}

std::string lines_for(const Claim& claim) {
  const report::Card card = card_for(claim);
  std::string text =
      report::wrapped(card.text, finding_width).replace(0, card.label.size(), card.label);
  for (const auto* facts : {&card.facts, &card.folded}) {
    for (const report::Fact& fact : *facts) {
      text += report::wrapped(fact.name + ": " + fact.text, finding_width);
    }
  }
  return text + "\n";
}

}  // namespace counterchain
