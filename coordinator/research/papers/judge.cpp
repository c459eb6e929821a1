#include "coordinator/research/papers/judge.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace counterchain {
namespace {

std::string interval_in(const Weighing& weighing, const Figure& figure) {
  const Estimate& estimate = weighing.estimate;
  const std::size_t rounds = weighing.reading.rounds.size();
  const bool capped = estimate.low == weighing.reading.least_possible ||
                      estimate.high == weighing.reading.most_possible;
  return std::isinf(estimate.low) || std::isinf(estimate.high)
             ? fmt::format("too few rounds ({}) for an interval", rounds)
             : fmt::format("interval {} to {}{} from {} rounds", figure.text(estimate.low),
                           figure.text(estimate.high), capped ? " (capped at the ideal)" : "",
                           rounds);
}

// `phrase` names the metric and the hardware, and `count` is of the configurations.
std::string rule_of(const SpeedTest& test, const Bounds& bounds, std::string_view phrase,
                    std::size_t count) {
  if (test.rule == SpeedTest::Rule::fitted) {
    return "the figure was used to calibrate, so agreement proves nothing";
  }
  if (!bounds.any()) {
    return "the claim sets no bound, so ours is shown and not judged";
  }
  const Figure& figure = *test.comparison.figure;
  std::string text = fmt::format("holds if the {}{}, {}, is {}", figure.noun,
                                 test.comparison.rivals.empty() ? "" : " beyond its best rival's",
                                 phrase, bounds.text(figure.suffix));
  if (count > 1) {
    text +=
        fmt::format(" {} {} configurations", test.each ? "in each of" : "on average over", count);
  }
  if (test.rule && test.value) {
    text += fmt::format(
        ", which {} {:g}{} to within {}",
        test.rule == SpeedTest::Rule::matches ? "matches" : "is at least as good as", *test.value,
        figure.suffix, figure.kind == Figure::Kind::percentage ? "3 points" : "a tenth");
  }
  return text;
}

// Such as "simulated", or "measured, on a busy host".
std::string kind_in(const Weighing& weighing, const SpeedTest& test) {
  if (test.metric == cipher_calls) {
    return "counted";
  }
  const Reading& reading = weighing.reading;
  const bool oversubscribed =
      test.metric == end_to_end && std::ranges::any_of(reading.outcomes, &Outcome::oversubscribed);
  const char* flaw = oversubscribed ? "oversubscribed" : "on a busy host";
  return joined_by(", ", {kind_of(slowest_of(reading.outcomes)), reading.spoiled ? flaw : ""});
}

// The figure, or the extremes if each configuration has its own, and what it was taken from.
std::string figures_in(const Weighing& weighing, const SpeedTest& test, std::string_view phrase) {
  const std::string lowest = test.comparison.figure->text(weighing.lowest);
  const std::string highest = test.comparison.figure->text(weighing.highest);
  return fmt::format("{} {} ({})", lowest == highest ? lowest : lowest + " to " + highest, phrase,
                     kind_in(weighing, test));
}

// That, with the interval and whatever else decides the finding.
std::string observation(const Weighing& weighing, const SpeedTest& test,
                        const std::string& phrase) {
  const Figure& figure = *test.comparison.figure;
  std::string text = figures_in(
      weighing, test, test.comparison.rivals.empty() ? phrase : "beyond its best rival, " + phrase);
  if (test.metric == cipher_calls) {
    return text;
  }
  if (test.each && weighing.count > 1) {
    text += fmt::format(", at worst {} for {}", figure.text(weighing.estimate.value),
                        describe(weighing.reading.outcomes.front()->configuration));
  }
  text += ", " + interval_in(weighing, figure);
  const std::string limit = figure.text(figure.more_is_better ? weighing.reading.most_possible
                                                              : weighing.reading.least_possible);
  if (weighing.cause == Weighing::Cause::impossible) {
    text += fmt::format("; dividing the work can give {} at best", limit);
  } else if (weighing.cause == Weighing::Cause::noise) {
    text += fmt::format("; that is noise, since dividing the work can give {} at best", limit);
  }
  return text;
}

// The size from which the figure stays above that, of all that were timed.
std::string crossover_in(const Evidence& evidence, SpeedTest test, double above,
                         const Paper& paper) {
  Selection& at = test.comparison.at;
  at.least_size = 0;
  at.most_size = Selection().most_size;
  at.sizes.clear();
  test.each = true;
  test.rule.reset();
  std::set<std::uint64_t, std::greater<>> sizes;
  for (const Configuration& configuration : evidence.selected(at)) {
    sizes.insert(configuration.bytes);
  }
  std::uint64_t from = 0;
  for (const std::uint64_t size : sizes) {
    at.sizes = {size};
    const std::optional<Weighing> weighing = weigh(test, {.least = above}, evidence);
    if (!weighing || weighing->finding != Finding::confirmed) {
      break;
    }
    from = size;
  }
  const Figure& figure = *test.comparison.figure;
  const std::string condition =
      fmt::format("every interval of the {} is above {:g}{}", figure.noun, above, figure.suffix);
  return from == 0 ? "no size was timed from which " + condition
                   : fmt::format("our crossover is at {} {}, the first size timed from which {}",
                                 from / paper.unit_bytes, paper.unit, condition);
}

// Whether other hardware fits the paper, and was not weighed.
bool range_is_untried(const std::vector<Weighing>& all, const SpeedTest& test,
                      const Dossier& dossier) {
  const std::optional<Hardware>& hardware = dossier.paper.hardware;
  if (!hardware || test.metric != end_to_end) {
    return false;
  }
  const bool has_range = !hardware->possible_rates.empty() || !hardware->possible_links.empty();
  return all.front().evidence == &dossier.today || all.size() <= dossier.range.size() ||
         (has_range && !all.front().reading.simulated());
}

std::string where_it_holds(std::vector<Weighing> all, const Figure& figure, double host_rate) {
  std::ranges::stable_sort(
      all, {}, [](const Weighing& each) { return each.evidence->platform()->node_speed; });
  std::string text;
  for (const auto& [finding, verb] : {std::pair{Finding::confirmed, "holds"},
                                      {Finding::refuted, "fails"},
                                      {Finding::inconclusive, "is undecided"}}) {
    std::vector<std::string> places;
    for (const Weighing& each : all) {
      if (const Platform& on = *each.evidence->platform(); each.finding == finding) {
        places.push_back(fmt::format("{:g} MB/s on {} ({})",
                                     rounded(on.node_speed * host_rate / 1e6, 2), on.link,
                                     figure.text(each.estimate.value)));
      }
    }
    if (!places.empty()) {
      text = joined_by(
          " ", {text, fmt::format("It {} with nodes of {}.", verb, fmt::join(places, ", "))});
    }
  }
  return text;
}

void decide(Claim& claim, const std::vector<Weighing>& all, const SpeedTest& test,
            const Dossier& dossier) {
  const Weighing& lead = all.front();
  const auto count = [&](Finding of) { return std::ranges::count(all, of, &Weighing::finding); };
  claim.finding = test.rule == SpeedTest::Rule::fitted ? Finding::fitted : lead.finding;
  if (!claim.bounds.any() || lead.cause == Weighing::Cause::impossible) {
    return;
  }
  const bool untried = range_is_untried(all, test, dossier);
  if (untried || count(lead.finding) != std::ssize(all)) {
    claim.finding = count(Finding::confirmed) != 0 ? Finding::conditional : Finding::inconclusive;
  }
  if (untried && lead.finding != Finding::inconclusive) {
    claim.condition = fmt::format(
        "It {} on these nodes. Other hardware fits the paper too, and --simulate tries it.",
        lead.finding == Finding::confirmed ? "holds" : "fails");
  } else if (all.size() > 1) {
    claim.condition = where_it_holds(all, *test.comparison.figure, dossier.setup.host_rate);
  }
}

std::string phrase_for(const Metric& metric, const Evidence& evidence, const Dossier& dossier) {
  const std::string_view hardware =
      &evidence == &dossier.today ? on_todays_hardware : on_own_hardware;
  return joined_by(" ", {metric.phrase, metric == end_to_end && dossier.own ? hardware : ""});
}

std::string asides(const SpeedTest& test, const Weighing& lead, const Dossier& dossier) {
  std::string text;
  const auto add = [&](const Evidence& evidence, const Metric& metric) {
    SpeedTest other = test;
    other.metric = metric;
    const std::optional<Weighing> weighing = weigh(other, {}, evidence);
    if (weighing && dossier.covers(evidence, test.comparison.at) &&
        (&evidence != lead.evidence || metric != test.metric)) {
      text = joined_by("; ",
                       {text, figures_in(*weighing, other, phrase_for(metric, evidence, dossier))});
    }
  };
  if (dossier.own) {
    add(*dossier.own, end_to_end);
  }
  add(dossier.today, end_to_end);
  add(dossier.today, compute_time);
  return text;
}

std::string agreement_of(const Estimate& estimate, double value, const Figure& figure) {
  const Finding finding = Bounds::around(value, figure).finding_for(estimate);
  if (finding == Finding::refuted) {
    return estimate.value > value ? "above" : "below";
  }
  return finding == Finding::confirmed ? "matches" : "unclear";
}

}  // namespace

Claim judge(Claim claim, const SpeedTest& test, const Dossier& dossier) {
  const std::vector<Weighing> all = weighings_of(test, claim.bounds, dossier);
  if (all.empty()) {
    claim.observed = "the runs that it needs were not made, as when --quick leaves out its size";
    claim.rule = rule_of(test, claim.bounds, test.metric.phrase, 0);
    return claim;
  }
  const Weighing& weighing = all.front();
  const std::string phrase = phrase_for(test.metric, *weighing.evidence, dossier);
  claim.observed = observation(weighing, test, phrase);
  if (test.crossover) {
    claim.observed += "; " + crossover_in(*weighing.evidence, test, *test.crossover, dossier.paper);
  }
  claim.rule = rule_of(test, claim.bounds, phrase, weighing.count);
  claim.estimate = weighing.estimate;
  if (test.metric == cipher_calls) {
    claim.timing = "argument";
  } else {
    claim.asides = asides(test, weighing, dossier);
    claim.timing = timing_name(weighing.reading.simulated());
    claim.emulated = slowest_of(weighing.reading.outcomes).emulated();
  }
  if (test.value) {
    const bool doubtful = weighing.reading.spoiled || weighing.cause == Weighing::Cause::noise;
    claim.agreement = doubtful
                          ? "unclear"
                          : agreement_of(weighing.estimate, *test.value, *test.comparison.figure);
  }
  decide(claim, all, test, dossier);
  return claim;
}

}  // namespace counterchain
