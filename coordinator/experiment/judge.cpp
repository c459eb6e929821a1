#include "coordinator/experiment/judge.hpp"

#include <fmt/format.h>

#include <functional>
#include <set>

namespace counterchain {
namespace {

std::string observation(const SpeedClaim& claim, const Reading& reading, const Metric& metric) {
  const Figure& figure = *claim.comparison.figure;
  const std::string value = claim.each && reading.count > 1
                                ? fmt::format("{} to {}", figure.text(reading.least.value),
                                              figure.text(reading.most.value))
                                : figure.text(reading.mean.value);
  return fmt::format("{} {} ({})", value, metric.phrase, timing_name(reading.simulated));
}

std::string rule_of(const SpeedClaim& claim, std::size_t count) {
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
  return fmt::format("holds if the {}, {}, is {}{}", figure.noun, claim.metric.phrase,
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

Claim judge(const SpeedClaim& claim, const Evidence& evidence) {
  const auto read = [&](const Metric& metric) {
    return evidence.read(claim.comparison, metric, evidence.runs_for({claim.comparison}, metric));
  };
  const std::optional<Reading> reading = read(claim.metric);
  Claim judged{.claim = claim.claim,
               .reported = claim.reported,
               .observed = "the runs that it needs were not made",
               .rule = rule_of(claim, reading ? reading->count : 0),
               .note = claim.note};
  if (!reading) {
    return judged;
  }
  const Metric& other = claim.metric.time == compute_time.time ? end_to_end : compute_time;
  judged.observed = fmt::format("{}; {}", observation(claim, *reading, claim.metric),
                                observation(claim, *read(other), other));
  judged.timing = timing_name(reading->simulated);
  if (claim.least || claim.most) {
    const Estimate& least = claim.each ? reading->least : reading->mean;
    const Estimate& most = claim.each ? reading->most : reading->mean;
    const auto within = [&](double lowest, double highest) {
      return lowest >= claim.least.value_or(lowest) && highest <= claim.most.value_or(highest);
    };
    judged.verdict = holds_if(within(least.value, most.value));
    if (within(least.high, most.low) != within(least.low, most.high)) {
      judged.observed += "; the confidence interval reaches across the rule's bound";
    }
  }
  if (claim.crossover) {
    judged.observed += find_crossover(claim, *claim.crossover, evidence);
  }
  return judged;
}

}  // namespace counterchain
