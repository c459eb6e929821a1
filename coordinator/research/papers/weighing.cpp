#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "coordinator/research/papers/judge.hpp"

namespace counterchain {
namespace {

Weighing weigh_one(const SpeedTest& test, const Bounds& bounds, const Reading& reading, double risk,
                   bool on_a_network) {
  Weighing one{.reading = reading};
  const Estimate found = test.metric == cipher_calls ? median_of(reading.rounds)
                                                     : sequential_median_of(reading.rounds, risk);
  const auto possible = [&](double value) {
    return std::clamp(value, reading.least_possible, reading.most_possible);
  };
  one.estimate = {possible(found.value), possible(found.low), possible(found.high)};
  one.lowest = one.highest = found.value;
  one.finding = bounds.finding_for(one.estimate);
  const double excess = std::abs(found.value - one.estimate.value);
  // The tolerance is for our noise, and makes no figure possible.
  const bool claims_too_much = bounds.any() && test.rule && possible(*test.value) != *test.value;
  if (claims_too_much ||
      bounds.finding_for({0, reading.least_possible, reading.most_possible}) == Finding::refuted) {
    one.cause = Weighing::Cause::impossible;
    one.finding = Finding::refuted;
  } else if (reading.spoiled) {
    one.cause = Weighing::Cause::spoiled;
  } else if (!on_a_network && excess > test.comparison.figure->tolerance_at(one.estimate.value)) {
    one.cause = Weighing::Cause::noise;
  }
  if (bounds.any() &&
      (one.cause == Weighing::Cause::spoiled || one.cause == Weighing::Cause::noise)) {
    one.finding = Finding::inconclusive;
  }
  one.undecided.lacks_rounds = std::isinf(found.low) && !reading.spoiled;
  return one;
}

}  // namespace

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
          {"observed", joined_by(" ", {claim.observed, claim.certainty, claim.asides})},
          {"rule", claim.rule},
          {"timing", claim.timing},
          {"note", joined_by(" ", {claim.condition, claim.note})},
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

std::optional<Weighing> weigh(const SpeedTest& test, const Bounds& bounds, const Evidence& evidence,
                              double risk, bool on_a_network) {
  const std::vector<Configuration> all = evidence.selected(test.comparison.at);
  const Runs runs = evidence.runs_for({test.comparison}, test.metric);
  const std::size_t step = test.each ? 1 : all.size();
  std::vector<Weighing> parts;
  for (std::size_t first = 0; first < all.size(); first += step) {
    const std::optional<Reading> reading =
        evidence.read(test.comparison, test.metric, runs, std::span(all).subspan(first, step));
    if (!reading) {
      return std::nullopt;
    }
    // Bonferroni's share, since any one of them can refute the claim.
    const double share = static_cast<double>(step) / static_cast<double>(all.size());
    parts.push_back(weigh_one(test, bounds, *reading, risk * share, on_a_network));
  }
  if (parts.empty()) {
    return std::nullopt;
  }
  Weighing whole = std::ranges::min(parts, {}, [&](const Weighing& part) {
    return std::tuple(part.finding != Finding::refuted, part.finding != Finding::inconclusive,
                      bounds.margin_of(part.estimate.value));
  });
  whole.evidence = &evidence;
  whole.count = all.size();
  whole.lowest = std::ranges::min(parts, {}, &Weighing::lowest).lowest;
  whole.highest = std::ranges::max(parts, {}, &Weighing::highest).highest;
  whole.undecided = {};
  for (const Weighing& part : parts) {
    // More rounds bring no more cores.
    const bool hopeless = part.reading.spoiled &&
                          std::ranges::any_of(part.reading.outcomes, &Outcome::oversubscribed);
    const bool open = part.finding == Finding::inconclusive && whole.finding == part.finding;
    // Even a figure that decides nothing should have an interval.
    if (!hopeless && (open || (part.undecided.lacks_rounds && (!test.each || !bounds.any())))) {
      whole.undecided.lacks_rounds |= part.undecided.lacks_rounds;
      for (const Outcome* outcome : part.reading.outcomes) {
        whole.undecided.configurations.insert(outcome->configuration);
      }
    }
  }
  return whole;
}

std::vector<Weighing> weighings_of(const SpeedTest& test, const Bounds& bounds,
                                   const Dossier& dossier) {
  std::vector<Weighing> all;
  const bool on_own = dossier.own && test.metric == end_to_end;
  const std::size_t others = on_own && bounds.any() ? dossier.range.size() : 0;
  const auto weighs = [&](const Evidence& evidence) {
    const std::optional<Weighing> weighing =
        weigh(test, bounds, evidence, claim_risk / static_cast<double>(1 + others),
              test.metric == end_to_end && !dossier.paper.link.empty());
    if (weighing && dossier.covers(evidence, test.comparison.at)) {
      all.push_back(*weighing);
    }
    return !all.empty();
  };
  if (on_own && weighs(*dossier.own)) {
    std::ranges::for_each(std::span(dossier.range).first(others), weighs);
  } else {
    weighs(dossier.today);
  }
  return all;
}

Undecided undecided_in(const Dossier& dossier) {
  Undecided undecided;
  for (const Assertion& assertion : dossier.paper.claims) {
    const auto* test = std::get_if<SpeedTest>(&assertion.test);
    if (test == nullptr || test->metric == cipher_calls) {
      continue;
    }
    for (Weighing& weighing : weighings_of(*test, assertion.claim.bounds, dossier)) {
      undecided.configurations.merge(weighing.undecided.configurations);
      undecided.lacks_rounds |= weighing.undecided.lacks_rounds;
    }
  }
  return undecided;
}

}  // namespace counterchain
