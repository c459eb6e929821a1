#include "coordinator/research/papers/evidence.hpp"

#include <algorithm>

#include "common/base/error.hpp"
#include "common/task/call_counter.hpp"

namespace counterchain {
namespace {

void run_span(const Mode& mode, const Keyed& keyed, SpanPlan& plan) {
  Bytes scratch(64 * kibibyte);
  for (std::uint64_t left = plan.size; left != 0;) {
    const MutableBytes piece = MutableBytes(scratch).first(std::min(left, scratch.size()));
    const Span span{piece, piece, plan.state.writable()};
    mode.run(keyed, Direction::encrypt, {&span, 1});
    left -= piece.size();
  }
}

std::uint64_t count_calls(const Configuration& configuration) {
  const Scheme scheme = configuration.scheme();
  const Mode& mode = scheme.mode();
  CallCounter counter(scheme.cipher().block_size);
  const Bytes key(scheme.cipher().key_size);
  const Keyed keyed{scheme.cipher(), counter, key};
  Layout layout;
  if (mode.plan_encryption == nullptr) {
    layout.spans.push_back({0, configuration.bytes, Secret(scheme.sizes().state)});
  } else {
    layout = mode.plan_encryption(keyed, Bytes(scheme.sizes().least_iv), scheme.processes(),
                                  configuration.bytes);
  }
  const std::uint64_t before = counter.take();
  std::vector<std::uint64_t> loads(configuration.usable_nodes());
  for (SpanPlan& plan : layout.spans) {
    run_span(mode, keyed, plan);
    *std::ranges::min_element(loads) += counter.take();
  }
  if (mode.join != nullptr) {
    mode.join(keyed, layout);
  }
  const std::uint64_t shares =
      scheme.cut_when_gathering(Direction::encrypt) == Cut::anywhere ? loads.size() : 1;
  return before + divide_rounding_up(std::ranges::max(loads), shares) + counter.take();
}

struct TimedPair {
  const Outcome* at;
  const Outcome* baseline;
};

// The figure that a perfect division gives, if the baseline does the same work on one node.
std::optional<double> ideal_figure(const Comparison& comparison, const TimedPair& pair) {
  Configuration at = pair.at->configuration;
  const Configuration& baseline = pair.baseline->configuration;
  const unsigned shares = at.usable_nodes();
  at.nodes = baseline.nodes;
  at.full_copy = baseline.full_copy;
  // Each chain of cc is a cbc. But several chains on one node can also share its vector lanes.
  if (has_processes(at.mode) && at.scheme().mode().run == baseline.scheme().mode().run) {
    at.mode = baseline.mode;
  }
  if (!comparison.figure->is_pure_ratio() || !comparison.rivals.empty() || at != baseline ||
      at.processes != 0 || shares == 1 || baseline.usable_nodes() != 1) {
    return std::nullopt;
  }
  return comparison.figure->formula(1, shares, 0);
}

// One configuration's figure, less its best rival's. `time_of` gives an outcome's time.
template <typename Time>
double figure_of(const Comparison& comparison, const Metric& metric,
                 const std::vector<TimedPair>& pairs, Time time_of) {
  const Metric& of_baseline = comparison.against_one_host ? compute_time : metric;
  std::vector<double> values(pairs.size());
  std::ranges::transform(pairs, values.begin(), [&](const TimedPair& pair) {
    return comparison.figure->formula(time_of(*pair.at, metric),
                                      time_of(*pair.baseline, of_baseline),
                                      static_cast<double>(pair.at->configuration.bytes));
  });
  return values[0] - (values.size() == 1 ? 0 : std::ranges::max(std::span(values).subspan(1)));
}

}  // namespace

void check_countable(const Configuration& configuration) {
  if (configuration.direction != Direction::encrypt ||
      configuration.scheme().generator() != nullptr) {
    throw Error(Failure::usage, "calls are counted only for encryption, without block keys");
  }
}

std::uint64_t calls_on_critical_path(const Configuration& configuration) {
  if (configuration.mode != "ccm") {
    return count_calls(configuration);
  }
  // Its counter mode could be spread, though we do not. That follows a CBC-MAC, and each has one
  // block more than the message.
  Configuration pass = configuration;
  const std::size_t block = configuration.scheme().cipher().block_size;
  pass.bytes = (divide_rounding_up(pass.bytes, block) + 1) * block;
  std::uint64_t calls = 0;
  for (const char* mode : {"cbc", "ctr"}) {
    pass.mode = mode;
    calls += count_calls(pass);
  }
  return calls;
}

Evidence::Evidence(const std::vector<Outcome>& outcomes, bool lacks_network,
                   const std::optional<Platform>& only)
    : lacks_network_(lacks_network), platform_(only) {
  for (const Outcome& outcome : outcomes) {
    const Configuration& of = outcome.configuration;
    if (!only || only->ran(of)) {
      outcomes_[of.placed_like({})][of.simulated() ? Runs::simulated : Runs::measured] = &outcome;
      has_simulation_ |= of.simulated();
    }
  }
}

std::vector<Configuration> Evidence::selected(const Selection& selection) const {
  std::vector<Configuration> found;
  for (const auto& [configuration, outcomes] : outcomes_) {
    if (selection.allows(configuration)) {
      found.push_back(configuration);
    }
  }
  return found;
}

Runs Evidence::runs_for(const std::vector<Comparison>& comparisons, const Metric& metric) const {
  const bool measured = !(lacks_network_ && metric == end_to_end) &&
                        std::ranges::all_of(comparisons, [&](const Comparison& each) {
                          return read(each, metric, Runs::measured, selected(each.at)).has_value();
                        });
  return measured || !has_simulation_ ? Runs::measured : Runs::simulated;
}

std::optional<Reading> Evidence::read(const Comparison& comparison, const Metric& metric, Runs runs,
                                      std::span<const Configuration> configurations) const {
  const auto find = [&](const Configuration& configuration) -> const Outcome* {
    const auto found = outcomes_.find(configuration);
    return found == outcomes_.end() || !found->second.contains(runs) ? nullptr
                                                                     : found->second.at(runs);
  };
  Reading reading;
  std::vector<std::vector<TimedPair>> terms;
  for (const Configuration& configuration : configurations) {
    terms.emplace_back();
    for (const auto& [at, baseline] : comparison.pairs_for(configuration)) {
      const TimedPair pair = terms.back().emplace_back(TimedPair{find(at), find(baseline)});
      reading.outcomes.insert(reading.outcomes.end(), {pair.at, pair.baseline});
    }
  }
  if (terms.empty() || std::ranges::count(reading.outcomes, nullptr) != 0) {
    return std::nullopt;
  }
  const auto mean_of = [&](const auto& value_of) {
    double sum = 0;
    for (const std::vector<TimedPair>& pairs : terms) {
      sum += value_of(pairs);
    }
    return sum / static_cast<double>(terms.size());
  };
  const auto mean_figure = [&](const auto& time_of) {
    return mean_of(
        [&](const auto& pairs) { return figure_of(comparison, metric, pairs, time_of); });
  };
  if (metric == cipher_calls) {
    reading.rounds = {mean_figure([](const Outcome& outcome, const Metric& /*metric*/) {
      return static_cast<double>(calls_on_critical_path(outcome.configuration));
    })};
    return reading;
  }

  const bool more_is_better = comparison.figure->more_is_better;
  (more_is_better ? reading.most_possible : reading.least_possible) =
      mean_of([&](const auto& pairs) {
        return ideal_figure(comparison, pairs[0]).value_or(more_is_better ? HUGE_VAL : -HUGE_VAL);
      });
  std::vector<double> spoiled_rounds;
  for (const Sample& first : reading.outcomes.front()->samples) {
    if (std::ranges::all_of(reading.outcomes,
                            [&](const Outcome* each) { return each->in_round(first.round); })) {
      bool spoiled = false;
      const double value = mean_figure([&](const Outcome& outcome, const Metric& of) {
        const Sample& sample = *outcome.in_round(first.round);
        spoiled |= sample.busy || (sample.oversubscribed && of == end_to_end);
        return std::max(sample.*of.time, 1e-9);
      });
      (spoiled ? spoiled_rounds : reading.rounds).push_back(value);
    }
  }
  reading.spoiled = spoiled_rounds.size() > reading.rounds.size();
  if (reading.spoiled) {
    std::ranges::copy(spoiled_rounds, std::back_inserter(reading.rounds));
  }
  return reading.rounds.empty() ? std::nullopt : std::optional(reading);
}

Dossier::Dossier(const Paper& its_paper, const Setup& its_setup, const std::vector<Outcome>& all)
    : paper(its_paper),
      setup(its_setup),
      outcomes(all),
      today(outcomes, setup.lacks_network,
            setup.own ? std::optional(Platform{setup.own->link, 1}) : std::nullopt) {
  if (setup.own) {
    own.emplace(outcomes, setup.lacks_network, setup.own);
  }
  for (const Platform& platform : setup.range) {
    range.emplace_back(outcomes, true, platform);
  }
}

}  // namespace counterchain
