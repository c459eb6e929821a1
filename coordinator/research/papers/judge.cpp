#include "coordinator/research/papers/judge.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "coordinator/research/papers/wording.hpp"

namespace counterchain {
namespace {

std::string certainty_of(const Weighing& weighing, const SpeedTest& test) {
  const Figure& figure = *test.comparison.figure;
  const Estimate& estimate = weighing.estimate;
  const std::size_t rounds = weighing.reading.rounds.size();
  if (std::isinf(estimate.low) || std::isinf(estimate.high)) {
    return fmt::format("{} too few to be sure.",
                       rounds == 1 ? "One round is" : fmt::format("{} rounds are", rounds));
  }
  const std::string low = figure.text(estimate.low);
  const std::string high = figure.text(estimate.high);
  const bool capped = estimate.low == weighing.reading.least_possible ||
                      estimate.high == weighing.reading.most_possible;
  return fmt::format("{} rounds put the {}{} {}{}.", rounds,
                     test.each && weighing.count > 1 ? "worst case's " : "",
                     test.comparison.rivals.empty() ? figure.noun : "difference",
                     low == high ? "at " + low : fmt::format("between {} and {}", low, high),
                     capped ? ", if no more is counted than dividing the work can give" : "");
}

// `phrase` names the metric and the hardware, and `count` is of the configurations.
std::string rule_of(const SpeedTest& test, const Bounds& bounds, std::string_view phrase,
                    std::size_t count) {
  if (test.rule == SpeedTest::Rule::fitted) {
    return "We used the figure to calibrate, so agreement proves nothing.";
  }
  if (!bounds.any()) {
    return "There is no bound that we can test, so our figure is shown and not judged.";
  }
  const Figure& figure = *test.comparison.figure;
  std::string text = fmt::format("It holds if the {}, {}, {} {}", figure.noun, phrase,
                                 test.comparison.rivals.empty()
                                     ? "is"
                                     : fmt::format("exceeds that of {} by", test.rivals_name),
                                 bounds.text(figure.suffix));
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
  return text + ".";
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
  const Figure& figure = *test.comparison.figure;
  SpeedTest alone = test;
  alone.comparison.rivals.clear();
  const bool has_rivals = !test.comparison.rivals.empty();
  const Weighing own =
      has_rivals ? weigh(alone, {}, *weighing.evidence).value_or(weighing) : weighing;
  std::string text = sentence(fmt::format(
      "{}, it {} {}{}", phrase, verb_for(figure), amount_in_words(figure, own.lowest, own.highest),
      test.metric == cipher_calls ? "" : " (" + kind_in(weighing, test) + ")"));
  if (has_rivals) {
    text +=
        fmt::format(" The {} is {} than that of {}.",
                    figure.kind == Figure::Kind::saving ? "time saved" : figure.noun,
                    excess_in_words(figure, weighing.lowest, weighing.highest), test.rivals_name);
  }
  return text;
}

// That, with whatever else decides the finding.
std::string observation(const Weighing& weighing, const SpeedTest& test,
                        const std::string& phrase) {
  const Figure& figure = *test.comparison.figure;
  std::string text = figures_in(weighing, test, phrase);
  if (test.each && weighing.count > 1 &&
      (weighing.finding == Finding::refuted || weighing.finding == Finding::inconclusive)) {
    text += fmt::format(" The case that decides is {}, at {}.",
                        describe(weighing.reading.outcomes.front()->configuration),
                        figure.text(weighing.estimate.value));
  }
  const std::string limit = figure.text(figure.more_is_better ? weighing.reading.most_possible
                                                              : weighing.reading.least_possible);
  if (weighing.cause == Weighing::Cause::impossible) {
    text += fmt::format(" Dividing the work can give {} at best, on any hardware.", limit);
  } else if (weighing.cause == Weighing::Cause::noise) {
    text += fmt::format(" That is noise, since dividing the work can give {} at best.", limit);
  }
  return text;
}

// A single figure on the paper's hardware comes with today's, which assumes nothing of it.
std::string brief_of(const Weighing& weighing, const SpeedTest& test, const Dossier& dossier) {
  const Figure& figure = *test.comparison.figure;
  const bool is_todays = weighing.evidence == &dossier.today;
  const std::string kind =
      joined_by(", ", {is_todays && dossier.own && test.metric != cipher_calls ? "today" : "",
                       kind_in(weighing, test)});
  if (!test.comparison.rivals.empty()) {
    return fmt::format("{}: {} than {}", kind,
                       excess_in_words(figure, weighing.lowest, weighing.highest),
                       test.rivals_name);
  }
  const std::optional<Weighing> today =
      is_todays || test.each ? std::nullopt : weigh(test, {}, dossier.today);
  return fmt::format("{}: {}{}", kind, amount_in_words(figure, weighing.lowest, weighing.highest),
                     today ? "; today " + figure.text(today->lowest) : "");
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
      fmt::format("the {} is surely above {:g}{}", figure.noun, above, figure.suffix);
  return from == 0
             ? fmt::format("Even at the largest size, we cannot say that {}.", condition)
             : fmt::format("Our crossover is at {} {}: at every size timed from there on, {}.",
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
      text = joined_by(" ", {text, fmt::format("It {} with nodes of {}.", verb, listed(places))});
    }
  }
  return text;
}

// A figure changes gradually with the hardware, so it meets its bounds somewhere between.
bool fails_on_both_sides(const std::vector<Weighing>& all, const SpeedTest& test,
                         const Bounds& bounds) {
  const auto fails = [&](bool is_too_high) {
    return std::ranges::any_of(all, [&](const Weighing& each) {
      return each.finding == Finding::refuted &&
             (each.estimate.value > bounds.most.value_or(HUGE_VAL)) == is_too_high;
    });
  };
  // Configurations that are judged one by one need not all meet them on the same hardware.
  return (!test.each || all.front().count == 1) && fails(true) && fails(false);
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
  if (count(Finding::confirmed) == 0 && fails_on_both_sides(all, test, claim.bounds)) {
    claim.finding = Finding::conditional;
    claim.condition += " Ours is too high on some and too low on others, so it holds in between.";
  }
}

std::string phrase_for(const Metric& metric, const Evidence& evidence, const Dossier& dossier) {
  const std::string_view hardware =
      &evidence == &dossier.today ? on_todays_hardware : on_own_hardware;
  return joined_by(" ", {metric.phrase, metric != cipher_calls && dossier.own ? hardware : ""});
}

std::string asides(const SpeedTest& test, const Weighing& lead, const Dossier& dossier) {
  std::string text;
  const auto add = [&](const Evidence& evidence, const Metric& metric) {
    SpeedTest other = test;
    other.metric = metric;
    const std::optional<Weighing> weighing = weigh(other, {}, evidence);
    if (weighing && dossier.covers(evidence, test.comparison.at) &&
        (&evidence != lead.evidence || metric != test.metric)) {
      text = joined_by(" ",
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
    claim.observed = "The runs that it needs were not made, as when --quick leaves out its size.";
    claim.rule = rule_of(test, claim.bounds, test.metric.phrase, 0);
    return claim;
  }
  const Weighing& weighing = all.front();
  const std::string phrase = phrase_for(test.metric, *weighing.evidence, dossier);
  claim.observed = observation(weighing, test, phrase);
  if (test.crossover) {
    claim.observed += " " + crossover_in(*weighing.evidence, test, *test.crossover, dossier.paper);
  }
  claim.rule = rule_of(test, claim.bounds, phrase, weighing.count);
  claim.estimate = weighing.estimate;
  claim.brief = brief_of(weighing, test, dossier);
  claim.assumes_hardware = weighing.evidence != &dossier.today;
  if (test.metric == cipher_calls) {
    claim.timing = "argument";
  } else {
    claim.certainty = certainty_of(weighing, test);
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
