// The security claims of the Speck paper.

#include <fmt/core.h>

#include "common/base/names.hpp"
#include "common/base/units.hpp"
#include "coordinator/analysis/audit/audit.hpp"
#include "coordinator/analysis/audit/diffusion_checks.hpp"
#include "coordinator/analysis/audit/practrand.hpp"
#include "coordinator/analysis/audit/relation_checks.hpp"
#include "coordinator/experiment/security/security_evidence.hpp"

namespace counterchain {
namespace {

using Checks = std::vector<audit::Check>;

Checks measure(const audit::Subject& subject, SecurityEvidence& evidence) {
  Checks checks = audit::statistics_checks(subject, audit::drawn_picture());
  checks.insert(checks.begin(), audit::avalanche(subject));
  evidence.show(subject, checks);
  return checks;
}

const audit::Check& named(const Checks& checks, std::string_view name) {
  return find_named(checks, name, "check");
}

Claim passes(const Checks& all, std::initializer_list<std::string_view> names, Claim claim) {
  Checks chosen;
  for (const std::string_view name : names) {
    chosen.push_back(named(all, name));
  }
  claim.rule = fmt::format("holds if no check's p-value is below {}", audit::level);
  return judged_by(chosen, std::move(claim));
}

// The paper's own measure of an attack, for both ciphers.
std::string papers_measure(std::string_view attack, double noise, const Checks& five,
                           const Checks& full) {
  const auto bias = [&](const Checks& checks) {
    const audit::Check& check = named(checks, attack);
    return report::number(std::abs(*check.value - *check.expected), 2);
  };
  return fmt::format("{} against {}, where chance alone gives about {}", bias(five), bias(full),
                     report::number(noise, 2));
}

std::string avalanche_biases(const Checks& five, const Checks& full) {
  return fmt::format("the worst avalanche bias is {}, and Speck's is {}",
                     audit::figure(named(five, "avalanche").value),
                     audit::figure(named(full, "avalanche").value));
}

Claim resists_linear(const Checks& five, const Checks& full) {
  return {.claim = "Five-round Speck resists linear attacks better than Speck",
          .reported = "a bias of 0.017 against 0.021 (section 6.2.1)",
          .observed = papers_measure("linear", audit::linear_noise(), five, full),
          .rule = "needs a search for linear approximations, which no check makes",
          .note =
              "The paper's measure cannot rank ciphers, and its two figures lie within chance of "
              "each other."};
}

Claim resists_differential(const Checks& five, const Checks& full) {
  Claim claim{
      .claim = "Five-round Speck resists differential attacks better than Speck",
      .reported = "a correlation of 0.0003 against -0.0018 (section 6.2.2)",
      .observed = avalanche_biases(five, full),
      .rule =
          "holds if only Speck fails avalanche, whose biases are differentials of one bit; not "
          "testable if both or neither fail",
      .note = fmt::format("The paper's own measure cannot rank ciphers. Here it is {}.",
                          papers_measure("differential", audit::differential_noise(), five, full))};
  const Grade grade = named(five, "avalanche").grade;
  if (grade != named(full, "avalanche").grade) {
    claim.verdict = holds_if(grade == Grade::pass);
  }
  return claim;
}

Claim keeps_security(const Checks& five, const Checks& full) {
  const audit::Check& avalanche = named(five, "avalanche");
  return judged_by(
      {avalanche},
      {.claim = "Five rounds with an S-box keep Speck secure",
       .reported = "the optimized cipher keeps a solid security foundation",
       .observed = avalanche_biases(five, full),
       .rule = "holds if no pair of input and output bits is biased beyond chance; that is "
               "necessary for a secure block cipher, though not enough",
       .note = avalanche.detail});
}

Claim passes_practrand(const audit::Subject& subject, const SecuritySettings& settings) {
  const std::size_t usual_keys = settings.quick ? 1 : 4;
  const std::size_t keys = settings.practrand_keys == 0 ? usual_keys : settings.practrand_keys;
  const unsigned size_log2 = settings.quick ? 24 : 30;
  Claim claim{
      .claim = "Five-round Speck passes PractRand",
      .reported = "it passed with 64 seeds, to a length not given (section 6.1.5)",
      .rule = "holds if RNG_test reports no failure for any key; needs RNG_test on the PATH"};
  std::size_t failed = 0;
  std::size_t unfinished = 0;
  for (std::size_t key = 0; key < keys; ++key) {
    const audit::PractRand result = audit::run_practrand(subject, key, size_log2);
    if (result == audit::PractRand::missing && key == 0) {
      claim.observed = "RNG_test is not installed";
      return claim;
    }
    if (result != audit::PractRand::passed) {
      ++(result == audit::PractRand::failed ? failed : unfinished);
    }
  }
  claim.observed = fmt::format("{} of {} keys failed within {}", failed, keys,
                               format_size(std::uint64_t{1} << size_log2));
  if (unfinished != 0) {
    claim.observed += fmt::format(", and for {} RNG_test ended without a result", unfinished);
  }
  if (failed != 0 || unfinished == 0) {
    claim.verdict = holds_if(failed == 0);
  }
  return claim;
}

}  // namespace

void judge_speck(SecurityEvidence& evidence) {
  const audit::Subject subject = evidence.subject({"speck-5r", "ctr-triangular"});
  const Checks five = measure(subject, evidence);
  const Checks full = measure(evidence.subject({"speck", "ctr-triangular"}), evidence);
  evidence.claims = {
      passes(five, {"distribution", "histogram", "recurrence"},
             {.claim = "Five-round Speck's ciphertext is uniform",
              .reported = "each byte's probability is close to 1/256 (sections 6.1.1 and 6.1.2)"}),
      passes(five, {"block-entropy"},
             {.claim = "Its 16 by 16 blocks have the entropy of random data",
              .reported = "it matches the target of 8 (section 6.1.3)",
              .note = fmt::format("The target here is {}, the mean for 256 random bytes.",
                                  audit::figure(named(five, "block-entropy").expected))}),
      passes(five,
             {"plaintext-correlation", "horizontal-correlation", "vertical-correlation",
              "diagonal-correlation"},
             {.claim = "Its ciphertext is uncorrelated",
              .reported = "the coefficients are very near 0, over 1000 keys (section 6.1.4)",
              .note = named(five, "plaintext-correlation").detail}),
      passes_practrand(subject, evidence.settings),
      resists_linear(five, full),
      resists_differential(five, full),
      keeps_security(five, full)};

  report::Gallery maps;
  for (const Checks* checks : {&five, &full}) {
    maps.images.push_back(
        std::get<report::Gallery>(named(*checks, "avalanche").figures.front()).images.front());
  }
  evidence.blocks.emplace_back(maps);
}

}  // namespace counterchain
