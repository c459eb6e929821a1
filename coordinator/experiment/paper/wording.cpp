#include "coordinator/experiment/paper/wording.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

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

}  // namespace

std::string describe(const Platform& platform, double host_rate) {
  return fmt::format("{:g} MB/s on {}", rounded(platform.node_speed * host_rate / 1e6, 2),
                     platform.link);
}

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
    text +=
        fmt::format(", which {} {:g}{} to within {}",
                    test.rule == SpeedTest::Rule::matches ? "matches" : "is at least as good as",
                    *test.value, figure.suffix, figure.suffix == "%" ? "3 points" : "a tenth");
  }
  return text;
}

std::string figures_in(const Weighing& weighing, const SpeedTest& test) {
  const std::string lowest = test.comparison.figure->text(weighing.lowest);
  const std::string highest = test.comparison.figure->text(weighing.highest);
  return lowest == highest ? lowest : fmt::format("{} to {}", lowest, highest);
}

std::string kind_in(const Weighing& weighing, const SpeedTest& test) {
  if (test.metric == cipher_calls) {
    return "counted";
  }
  const Reading& reading = weighing.reading;
  if (!reading.spoiled) {
    return std::string(reading.kind());
  }
  const bool oversubscribed =
      test.metric == end_to_end && std::ranges::any_of(reading.outcomes, &Outcome::oversubscribed);
  return fmt::format("{}, {}", reading.kind(),
                     oversubscribed ? "oversubscribed" : "on a busy host");
}

std::string observation(const Weighing& weighing, const SpeedTest& test, std::string_view phrase) {
  const Figure& figure = *test.comparison.figure;
  std::string text = fmt::format("{}{} {} ({})", figures_in(weighing, test),
                                 test.comparison.rivals.empty() ? "" : " beyond its best rival,",
                                 phrase, kind_in(weighing, test));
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
    const std::optional<Weighing> weighing =
        weigh(test, {.least = above}, evidence, claim_risk, true);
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

}  // namespace counterchain
