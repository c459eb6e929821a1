#include "coordinator/experiment/paper/judge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>

namespace counterchain {
namespace {

// A claim's figure in one metric, on one kind of hardware.
struct View {
  Reading reading;
  const Metric* metric;
  const Evidence* evidence;
  std::string phrase;
};

// The one that the verdict rests on comes first.
std::vector<View> views_of(const SpeedClaim& claim, const Evidence& today, const Evidence* own) {
  std::vector<View> views;
  const auto add = [&](const Evidence& evidence, const Metric& metric, std::string_view hardware) {
    const std::optional<Reading> reading =
        evidence.read(claim.comparison, metric, evidence.runs_for({claim.comparison}, metric));
    // Workers emulate only some configurations, whose mean would be another figure.
    if (reading && reading->count == today.selected(claim.comparison.at).size()) {
      views.push_back(
          {*reading, &metric, &evidence,
           fmt::format("{}{}{}", metric.phrase, hardware.empty() ? "" : " ", hardware)});
    }
  };
  if (own != nullptr) {
    add(*own, end_to_end, on_own_hardware);
  }
  add(today, end_to_end, own == nullptr ? "" : on_todays_hardware);
  add(today, compute_time, "");
  std::ranges::stable_partition(
      views, [&](const View& view) { return view.metric->time == claim.metric.time; });
  return views;
}

std::string observation(const SpeedClaim& claim, const View& view) {
  const Reading& reading = view.reading;
  const Figure& figure = *claim.comparison.figure;
  const std::string value = claim.each && reading.count > 1
                                ? fmt::format("{} to {}", figure.text(reading.least.value),
                                              figure.text(reading.most.value))
                                : figure.text(reading.mean.value);
  return fmt::format("{} {} ({})", value, view.phrase, reading.kind());
}

std::string rule_of(const SpeedClaim& claim, std::string_view phrase, std::size_t count) {
  const Figure& figure = *claim.comparison.figure;
  std::vector<std::string> bounds;
  if (claim.least) {
    bounds.push_back(fmt::format("at least {}{}", *claim.least, figure.suffix));
  }
  if (claim.most) {
    bounds.push_back(fmt::format("at most {}{}", *claim.most, figure.suffix));
  }
  if (bounds.empty()) {
    return "the figure belongs to the paper's hardware, so ours is shown and not judged";
  }
  const std::string scope = count > 1
                                ? fmt::format(" {} {} configurations",
                                              claim.each ? "in each of" : "on average over", count)
                                : "";
  return fmt::format("holds if the {}, {}, is {}{}", figure.noun, phrase,
                     fmt::join(bounds, " and "), scope);
}

// Looks at every size that was timed, and not just at the claim's.
std::string find_crossover(const SpeedClaim& claim, const Crossover& crossover,
                           const Evidence& evidence) {
  Comparison comparison = claim.comparison;
  comparison.at.most_size = Selection().most_size;
  const Runs runs = evidence.runs_for({comparison}, claim.metric);
  std::set<std::uint64_t, std::greater<>> sizes;
  for (const Configuration& configuration : evidence.selected(comparison.at)) {
    sizes.insert(configuration.bytes);
  }
  std::uint64_t from = 0;
  for (const std::uint64_t size : sizes) {
    comparison.at.sizes = {size};
    const std::optional<Reading> reading = evidence.read(comparison, claim.metric, runs);
    if (!reading || reading->least.value <= crossover.above) {
      break;
    }
    from = size;
  }
  const std::string condition = fmt::format("every {} is above {}", comparison.figure->noun,
                                            comparison.figure->text(crossover.above));
  return from == 0 ? "; there is no crossover from which " + condition
                   : fmt::format("; our crossover is at {} {}, the first size timed from which {}",
                                 from / crossover.unit_bytes, crossover.unit, condition);
}

}  // namespace

Claim judge(const SpeedClaim& claim, const Evidence& today, const Evidence* own) {
  const std::vector<View> views = views_of(claim, today, own);
  Claim judged{.claim = claim.claim,
               .reported = claim.reported,
               .observed = "the runs that it needs were not made",
               .rule = rule_of(claim, claim.metric.phrase, 0),
               .note = claim.note};
  if (views.empty()) {
    return judged;
  }
  const Reading& reading = views.front().reading;
  std::vector<std::string> observations(views.size());
  std::ranges::transform(views, observations.begin(), std::bind_front(observation, claim));
  judged.observed = fmt::format("{}", fmt::join(observations, "; "));
  judged.rule = rule_of(claim, views.front().phrase, reading.count);
  judged.timing = timing_name(reading.simulated);
  judged.emulated = reading.kind() == "emulated";
  if (claim.least || claim.most) {
    const Estimate& least = claim.each ? reading.least : reading.mean;
    const Estimate& most = claim.each ? reading.most : reading.mean;
    const auto within = [&](double lowest, double highest) {
      return lowest >= claim.least.value_or(lowest) && highest <= claim.most.value_or(highest);
    };
    judged.verdict = holds_if(within(least.value, most.value));
    if (within(least.high, most.low) != within(least.low, most.high)) {
      judged.observed += "; the confidence interval reaches across the rule's bound";
    }
  }
  if (claim.crossover) {
    judged.observed += find_crossover(claim, *claim.crossover, *views.front().evidence);
  }
  return judged;
}

}  // namespace counterchain
