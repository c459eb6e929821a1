#include "coordinator/research/audit/audit.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/units.hpp"
#include "common/crypto/block_keys/logistic.hpp"
#include "coordinator/research/audit/nist/suite.hpp"

namespace counterchain::audit {
namespace {

using Checks = std::vector<Check>;

Checks joined(std::initializer_list<Checks> lists) {
  const auto checks = std::views::join(lists);
  return {checks.begin(), checks.end()};
}

// A mode without chaining shows its patterns in a picture, which block keys are meant to hide.
Checks pictured_repeats(const Subject& subject, const SecuritySettings& /*settings*/) {
  Check check = repeated_blocks(subject);
  if (subject.scheme.mode().sizes(subject.scheme.cipher()).state == 0) {
    SchemeNames names = subject.scheme.names();
    names.block_keys = no_block_keys;
    for (const Subject& each : {Subject{Scheme(names), subject.seed}, subject}) {
      check.figures.emplace_back(plain_and_encrypted(each, drawn_picture()));
    }
  }
  return {check};
}

Checks practrand_check(const Subject& subject, const SecuritySettings& settings) {
  const std::size_t usual_keys = settings.quick ? 1 : 4;
  const std::size_t keys = settings.practrand_keys == 0 ? usual_keys : settings.practrand_keys;
  const unsigned size_log2 = settings.quick ? 24 : 30;
  std::size_t failed = 0;
  std::size_t unfinished = 0;
  for (std::size_t key = 0; key < keys; ++key) {
    const PractRand result = run_practrand(subject, key, size_log2);
    if (result == PractRand::missing && key == 0) {
      return {{.name = "practrand", .detail = "PractRand's RNG_test is not on the PATH."}};
    }
    if (result != PractRand::passed) {
      ++(result == PractRand::failed ? failed : unfinished);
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
  SeededKeys trial(subject, "range of r");
  const auto fraction = [&] {
    constexpr std::uint64_t steps = std::uint64_t{1} << 53;
    return share(trial.draw_below(steps) | 1, steps);
  };
  std::size_t repeating = 0;
  Bytes keys(blocks * block_key_size);
  for (std::size_t draw = 0; draw < draws; ++draw) {
    const double x = fraction();
    logistic_bytes(x, 4 * fraction(), keys);
    repeating += period_of(keys) ? 1 : 0;
  }
  return {{.name = "logistic-paper-range",
           .value = repeating,
           .expected = 0,
           .grade = pass_if(repeating == 0),
           .detail = fmt::format("With r drawn from (0, 4), {} of {} draws repeat a key within {} "
                                 "blocks.",
                                 repeating, draws, blocks)}};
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
      {{"avalanche"}, [](auto& of, auto&) { return Checks{avalanche(of)}; }},
      {{"distinguisher"}, [](auto& of, auto&) { return Checks{distinguisher(of)}; }},
      {{"key-sensitivity"}, [](auto& of, auto&) { return Checks{key_sensitivity(of)}; }},
      {{"repeated-blocks"}, pictured_repeats},
      {{"block-key-period"}, [](auto& of, auto&) { return Checks{block_key_period(of)}; }},
      {{"tamper-detection", "sealed-tamper-detection", "error-propagation", "chain-dependency",
        "fresh-ciphertext"},
       [](auto& of, auto&) { return mode_checks(of); }},
      {{"histogram", "distribution", "recurrence", "block-entropy", "horizontal-correlation",
        "vertical-correlation", "diagonal-correlation", "plaintext-correlation", "linear",
        "differential", "npcr", "uaci"},
       [](auto& of, auto&) { return statistics_checks(of, drawn_picture()); }},
      {{"npcr-same-iv", "uaci-same-iv"},
       [](auto& of, auto&) { return same_iv_checks(of, drawn_picture()); }},
      {nist_names(),
       [](auto& of, auto& settings) {
         return nist_checks(of, settings.quick ? 8 : usual_sequences);
       }},
      {{"practrand"}, practrand_check},
      {{"logistic-paper-range"}, logistic_paper_range}};
  return all;
}

}  // namespace

Checks statistics_checks(const Subject& subject, const Picture& picture) {
  return joined({picture_checks(subject, picture),
                 {plaintext_correlation(subject, picture), linear(subject), differential(subject)},
                 one_pixel_checks(subject, picture)});
}

Audit run_audit(const Subject& subject, const Picture& picture, std::size_t sequences,
                const std::function<void(std::string_view)>& starting) {
  std::vector<Group> groups;
  const auto add = [&](const std::string& title, const char* introduction, const auto& measure) {
    starting(title);
    groups.push_back({title, introduction, measure()});
  };
  add("Structure",
      "These look at the block function, the key and the mode, and find faults that random-looking "
      "ciphertext can hide.",
      [&] {
        return joined({{avalanche(subject), distinguisher(subject), key_sensitivity(subject),
                        repeated_blocks(subject), block_key_period(subject)},
                       mode_checks(subject)});
      });
  add("Statistics of a picture of " + picture.description(),
      "The customary tests of image encryption. A failure is a real fault, but weak schemes often "
      "pass them all.",
      [&] { return statistics_checks(subject, picture); });
  add("One key and IV",
      "NPCR and UACI as papers on image encryption define them. They ask that one pixel change the "
      "whole ciphertext, so only a mode that chains all its blocks gets a verdict. The others are "
      "sound without that, while no IV is reused.",
      [&] { return same_iv_checks(subject, picture); });
  add("NIST SP 800-22",
      "Each sequence is the ciphertext of zeros under a key of its own. Each verdict weighs all of "
      "a test's p-values, not only the share that pass.",
      [&] { return nist_checks(subject, sequences); });
  return {subject, std::move(groups)};
}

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

}  // namespace counterchain::audit
