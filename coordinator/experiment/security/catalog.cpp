#include "coordinator/experiment/security/catalog.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/units.hpp"
#include "common/block_keys/logistic.hpp"
#include "coordinator/analysis/audit/audit.hpp"
#include "coordinator/analysis/audit/diffusion_checks.hpp"
#include "coordinator/analysis/audit/mode_checks.hpp"
#include "coordinator/analysis/audit/pattern_checks.hpp"
#include "coordinator/analysis/audit/picture_checks.hpp"
#include "coordinator/analysis/audit/practrand.hpp"
#include "coordinator/analysis/audit/relation_checks.hpp"
#include "coordinator/analysis/nist/tests.hpp"

namespace counterchain {
namespace {

using audit::Check;
using audit::Subject;
using Checks = std::vector<Check>;

// A mode without chaining shows its patterns in a picture, which block keys are meant to hide.
Checks repeated_blocks(const Subject& subject, const SecuritySettings& /*settings*/) {
  Check check = audit::repeated_blocks(subject);
  if (SchemeNames names = subject.scheme.names(); names.mode == "ecb") {
    names.block_keys = no_block_keys;
    for (const Subject& each : {Subject{Scheme(names), subject.seed}, subject}) {
      check.figures.emplace_back(audit::plain_and_encrypted(each, audit::drawn_picture()));
    }
  }
  return {check};
}

Checks mode_checks(const Subject& subject, const SecuritySettings& /*settings*/) {
  Checks checks = audit::mode_checks(subject);
  checks.front().figures = {audit::compare_modes(subject), std::string(audit::modes_key)};
  return checks;
}

Checks nist_checks(const Subject& subject, const SecuritySettings& settings) {
  return audit::nist_checks(subject, settings.quick ? 8 : audit::usual_sequences);
}

Checks practrand(const Subject& subject, const SecuritySettings& settings) {
  const std::size_t usual_keys = settings.quick ? 1 : 4;
  const std::size_t keys = settings.practrand_keys == 0 ? usual_keys : settings.practrand_keys;
  const unsigned size_log2 = settings.quick ? 24 : 30;
  std::size_t failed = 0;
  std::size_t unfinished = 0;
  for (std::size_t key = 0; key < keys; ++key) {
    const audit::PractRand result = audit::run_practrand(subject, key, size_log2);
    if (result == audit::PractRand::missing && key == 0) {
      return {{.name = "practrand", .detail = "PractRand's RNG_test is not on the PATH."}};
    }
    if (result != audit::PractRand::passed) {
      ++(result == audit::PractRand::failed ? failed : unfinished);
    }
  }
  const Grade unless_failed = unfinished == 0 ? Grade::pass : Grade::not_applicable;
  return {{.name = "practrand",
           .value = failed,
           .expected = 0,
           .grade = failed == 0 ? unless_failed : Grade::fail,
           .detail = fmt::format(
               "{} of {} keys failed within {}{}.", failed, keys,
               format_size(std::uint64_t{1} << size_log2),
               unfinished == 0
                   ? ""
                   : fmt::format(", and for {} RNG_test ended without a result", unfinished))}};
}

// The logistic map as its paper draws it, whatever the subject's scheme.
Checks logistic_paper_range(const Subject& subject, const SecuritySettings& /*settings*/) {
  constexpr std::size_t draws = 1000;
  constexpr std::size_t blocks = 100;
  audit::Trial trial(subject, "range of r");
  const auto fraction = [&] {
    constexpr std::uint64_t steps = std::uint64_t{1} << 53;
    return audit::share(trial.draw_below(steps) | 1, steps);
  };
  std::size_t repeating = 0;
  Bytes keys(blocks * block_key_size);
  for (std::size_t draw = 0; draw < draws; ++draw) {
    const double x = fraction();
    logistic_bytes(x, 4 * fraction(), keys);
    repeating += audit::period_of(keys) ? 1 : 0;
  }
  return {{.name = "logistic-paper-range",
           .value = repeating,
           .expected = 0,
           .grade = repeating == 0 ? Grade::pass : Grade::fail,
           .detail = fmt::format("With r drawn from (0, 4), {} of {} draws repeat a key within {} "
                                 "blocks.",
                                 repeating, draws, blocks)}};
}

template <Check (*Make)(const Subject&)>
Checks only(const Subject& subject, const SecuritySettings& /*settings*/) {
  return {Make(subject)};
}

struct Batch {
  std::vector<std::string> names;
  Checks (*make)(const Subject&, const SecuritySettings&);
};

std::vector<std::string> nist_names() {
  std::vector<std::string> names{"nist"};
  for (const nist::Test& test : nist::tests()) {
    names.push_back(fmt::format("nist-{}", test.name));
  }
  return names;
}

const std::vector<Batch>& batches() {
  static const std::vector<Batch> all{
      {{"avalanche"}, only<audit::avalanche>},
      {{"key-sensitivity"}, only<audit::key_sensitivity>},
      {{"repeated-blocks"}, repeated_blocks},
      {{"block-key-period"}, only<audit::block_key_period>},
      {{"tamper-detection", "sealed-tamper-detection", "error-propagation", "chain-dependency",
        "fresh-ciphertext"},
       mode_checks},
      {{"histogram", "distribution", "recurrence", "block-entropy", "horizontal-correlation",
        "vertical-correlation", "diagonal-correlation", "plaintext-correlation", "linear",
        "differential", "npcr", "uaci"},
       [](const Subject& subject, const SecuritySettings& /*settings*/) {
         return audit::statistics_checks(subject, audit::drawn_picture());
       }},
      {{"npcr-same-iv", "uaci-same-iv"},
       [](const Subject& subject, const SecuritySettings& /*settings*/) {
         return audit::same_iv_checks(subject, audit::drawn_picture());
       }},
      {nist_names(), nist_checks},
      {{"practrand"}, practrand},
      {{"logistic-paper-range"}, logistic_paper_range}};
  return all;
}

}  // namespace

std::vector<std::string_view> check_names() {
  std::vector<std::string_view> names;
  for (const Batch& batch : batches()) {
    names.insert(names.end(), batch.names.begin(), batch.names.end());
  }
  return names;
}

Checks checks_with(std::string_view name, const Subject& subject,
                   const SecuritySettings& settings) {
  return std::ranges::find_if(
             batches(),
             [&](const Batch& batch) { return std::ranges::count(batch.names, name) != 0; })
      ->make(subject, settings);
}

}  // namespace counterchain
