#include "coordinator/experiment/paper/judge.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "coordinator/experiment/paper/weighing.hpp"
#include "coordinator/experiment/paper/wording.hpp"

namespace counterchain {
namespace {

// A claim on one platform.
struct Hearing {
  Weighing weighing;
  const Evidence* evidence;
  // Without one, it is today's hardware.
  std::optional<Platform> platform{};
};

bool is_on_a_network(const SpeedTest& test, const Dossier& dossier) {
  return test.metric == end_to_end && !dossier.paper.link.empty();
}

// Workers emulate only some configurations, whose mean would be another figure.
bool covers(const Evidence& evidence, const SpeedTest& test, const Dossier& dossier) {
  return evidence.selected(test.comparison.at).size() ==
         dossier.today.selected(test.comparison.at).size();
}

// Those that the finding rests on. The first gives the claim its numbers.
std::vector<Hearing> hearings_of(const SpeedTest& test, const Bounds& bounds,
                                 const Dossier& dossier) {
  std::vector<Hearing> hearings;
  const bool on_own = dossier.own && test.metric == end_to_end;
  const std::size_t others = on_own && bounds.any() ? dossier.range.size() : 0;
  const auto hear = [&](const Evidence& evidence, const std::optional<Platform>& platform) {
    const std::optional<Weighing> weighing =
        weigh(test, bounds, evidence, claim_risk / static_cast<double>(1 + others),
              is_on_a_network(test, dossier));
    if (weighing && covers(evidence, test, dossier)) {
      hearings.push_back({*weighing, &evidence, platform});
    }
  };
  if (on_own) {
    hear(*dossier.own, dossier.setup.own);
  }
  if (hearings.empty()) {
    hear(dossier.today, std::nullopt);
    return hearings;
  }
  for (std::size_t i = 0; i < others; ++i) {
    hear(dossier.range[i], dossier.setup.range[i]);
  }
  return hearings;
}

// Whether other hardware fits the paper, and was not heard.
bool range_is_untried(const std::vector<Hearing>& hearings, const SpeedTest& test,
                      const Dossier& dossier) {
  const std::optional<Hardware>& hardware = dossier.paper.hardware;
  if (!hardware || test.metric != end_to_end) {
    return false;
  }
  const bool has_range = !hardware->possible_rates.empty() || !hardware->possible_links.empty();
  return !hearings.front().platform || hearings.size() <= dossier.range.size() ||
         (has_range && hearings.front().weighing.reading.kind() != "simulated");
}

std::string where_it_holds(std::vector<Hearing> hearings, const Figure& figure, double host_rate) {
  std::ranges::stable_sort(hearings, {}, [](const Hearing& hearing) {
    return hearing.platform.value_or(Platform()).node_speed;
  });
  std::vector<std::string> sentences;
  for (const auto& [finding, verb] : {std::pair{Finding::confirmed, "holds"},
                                      {Finding::refuted, "fails"},
                                      {Finding::inconclusive, "is undecided"}}) {
    std::vector<std::string> places;
    for (const Hearing& hearing : hearings) {
      if (hearing.platform && hearing.weighing.finding == finding) {
        places.push_back(fmt::format("{} ({})", describe(*hearing.platform, host_rate),
                                     figure.text(hearing.weighing.estimate.value)));
      }
    }
    if (!places.empty()) {
      sentences.push_back(fmt::format("It {} with nodes of {}.", verb, fmt::join(places, ", ")));
    }
  }
  return fmt::format("{}", fmt::join(sentences, " "));
}

// Simulated nodes share this host's traits, such as overlapping independent blocks. These do not.
std::optional<Weighing> weigh_in_calls(SpeedTest test, const Bounds& bounds,
                                       const Dossier& dossier) {
  const std::optional<Hardware>& hardware = dossier.paper.hardware;
  if (!hardware || !hardware->may_cost_only_calls || test.metric != end_to_end ||
      !test.comparison.figure->is_pure_ratio() || test.comparison.against_one_host) {
    return std::nullopt;
  }
  test.metric = cipher_calls;
  return weigh(test, bounds, dossier.today, claim_risk, false);
}

void find(Claim& claim, const std::vector<Hearing>& hearings, const SpeedTest& test,
          const Dossier& dossier) {
  const Weighing& lead = hearings.front().weighing;
  const auto count = [&](Finding finding) {
    return std::ranges::count_if(
        hearings, [&](const Hearing& hearing) { return hearing.weighing.finding == finding; });
  };
  claim.finding = test.rule == SpeedTest::Rule::fitted ? Finding::fitted : lead.finding;
  if (!claim.bounds.any() || lead.cause == Weighing::Cause::impossible) {
    return;
  }
  const bool untried = range_is_untried(hearings, test, dossier);
  if (untried || count(lead.finding) != std::ssize(hearings)) {
    claim.finding = count(Finding::confirmed) != 0 ? Finding::conditional : Finding::inconclusive;
  }
  if (untried && lead.finding != Finding::inconclusive) {
    claim.condition = fmt::format(
        "It {} on these nodes. Other hardware fits the paper too, and --simulate tries it.",
        lead.finding == Finding::confirmed ? "holds" : "fails");
  } else if (hearings.size() > 1) {
    claim.condition = where_it_holds(hearings, *test.comparison.figure, dossier.setup.host_rate);
  }
  if (const std::optional<Weighing> counted = weigh_in_calls(test, claim.bounds, dossier)) {
    const bool holds = counted->finding == Finding::confirmed;
    if (holds != (claim.finding == Finding::confirmed)) {
      claim.finding = Finding::conditional;
    }
    claim.condition += fmt::format("{}It {} where only cipher calls take time ({}).",
                                   claim.condition.empty() ? "" : " ", holds ? "holds" : "fails",
                                   test.comparison.figure->text(counted->estimate.value));
  }
}

std::string phrase_for(const Metric& metric, bool on_own, const Dossier& dossier) {
  return metric == end_to_end && dossier.own
             ? fmt::format("{} {}", metric.phrase, on_own ? on_own_hardware : on_todays_hardware)
             : std::string(metric.phrase);
}

std::string asides(const SpeedTest& test, const Hearing& lead, const Dossier& dossier) {
  std::string text;
  const auto add = [&](const Evidence& evidence, const Metric& metric) {
    SpeedTest other = test;
    other.metric = metric;
    const std::optional<Weighing> weighing = weigh(other, {}, evidence, claim_risk, true);
    if (weighing && covers(evidence, test, dossier) &&
        (&evidence != lead.evidence || metric != test.metric)) {
      text += fmt::format("{}{} {} ({})", text.empty() ? "" : "; ", figures_in(*weighing, other),
                          phrase_for(metric, &evidence != &dossier.today, dossier),
                          kind_in(*weighing, other));
    }
  };
  if (test.metric != cipher_calls) {
    if (dossier.own) {
      add(*dossier.own, end_to_end);
    }
    add(dossier.today, end_to_end);
    add(dossier.today, compute_time);
  }
  return text;
}

std::string agreement_of(const Estimate& estimate, double value, const Figure& figure) {
  const double tolerance = figure.tolerance_at(value);
  const Finding finding = Bounds{value - tolerance, value + tolerance}.finding_for(estimate);
  if (finding == Finding::refuted) {
    return estimate.value > value ? "above" : "below";
  }
  return finding == Finding::confirmed ? "matches" : "unclear";
}

}  // namespace

Claim judge(Claim claim, const SpeedTest& test, const Dossier& dossier) {
  const std::vector<Hearing> hearings = hearings_of(test, claim.bounds, dossier);
  if (hearings.empty()) {
    claim.observed = "the runs that it needs were not made, as when --quick leaves out its size";
    claim.rule = rule_of(test, claim.bounds, test.metric.phrase, 0);
    return claim;
  }
  const Hearing& lead = hearings.front();
  const Weighing& weighing = lead.weighing;
  const std::string phrase = phrase_for(test.metric, lead.platform.has_value(), dossier);
  claim.observed = observation(weighing, test, phrase);
  claim.asides = asides(test, lead, dossier);
  if (test.crossover) {
    claim.observed += "; " + crossover_in(*lead.evidence, test, *test.crossover, dossier.paper);
  }
  claim.rule = rule_of(test, claim.bounds, phrase, weighing.count);
  claim.estimate = weighing.estimate;
  if (test.metric == cipher_calls) {
    claim.timing = "argument";
  } else {
    claim.timing = timing_name(weighing.reading.kind() == "simulated");
    claim.emulated = weighing.reading.kind() == "emulated";
  }
  if (test.value) {
    const bool doubtful = weighing.reading.spoiled || weighing.cause == Weighing::Cause::noise;
    claim.agreement = doubtful
                          ? "unclear"
                          : agreement_of(weighing.estimate, *test.value, *test.comparison.figure);
  }
  find(claim, hearings, test, dossier);
  return claim;
}

Undecided undecided_in(const Dossier& dossier) {
  Undecided undecided;
  for (const Assertion& assertion : dossier.paper.claims) {
    const auto* test = std::get_if<SpeedTest>(&assertion.test);
    if (test == nullptr || test->metric == cipher_calls) {
      continue;
    }
    for (const Hearing& hearing : hearings_of(*test, assertion.claim.bounds, dossier)) {
      const std::vector<Configuration>& wanted = hearing.weighing.undecided;
      undecided.configurations.insert(wanted.begin(), wanted.end());
      undecided.lacks_rounds |= hearing.weighing.lacks_rounds;
    }
  }
  return undecided;
}

}  // namespace counterchain
