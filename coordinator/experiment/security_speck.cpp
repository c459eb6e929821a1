// The security claims of the Speck paper.

#include <fmt/core.h>

#include <numbers>

#include "common/base/names.hpp"
#include "common/base/units.hpp"
#include "coordinator/analysis/audit/audit.hpp"
#include "coordinator/analysis/audit/diffusion_checks.hpp"
#include "coordinator/analysis/audit/practrand.hpp"
#include "coordinator/analysis/audit/relation_checks.hpp"
#include "coordinator/experiment/security_evidence.hpp"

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

Claim more_resistant(std::string_view attack, std::string reported, double noise,
                     const Checks& five, const Checks& full) {
  const auto bias = [&](const Checks& checks) {
    const audit::Check& check = named(checks, attack);
    return std::abs(*check.value - *check.expected);
  };
  const double margin = normal_bound(0.01) * std::numbers::sqrt2 * noise;
  return {.claim = fmt::format("Five-round Speck resists {} attacks better than Speck", attack),
          .reported = std::move(reported),
          .observed = fmt::format("{} against {}, where chance alone gives about {}",
                                  report::number(bias(five), 2), report::number(bias(full), 2),
                                  report::number(noise, 2)),
          .rule = fmt::format("holds if Speck's figure is the larger by more than {}, which chance "
                              "exceeds in under 1 run of 100",
                              report::number(margin, 2)),
          .verdict = holds_if(bias(full) - bias(five) > margin),
          .note =
              "The paper's two figures also lie within chance of each other. This measure "
              "searches for no approximation or differential, so it cannot rank ciphers."};
}

Claim keeps_security(const Checks& five, const Checks& full) {
  const audit::Check& avalanche = named(five, "avalanche");
  return judged_by(
      {avalanche},
      {.claim = "Five rounds with an S-box keep Speck secure",
       .reported = "the optimized cipher keeps a solid security foundation",
       .observed = fmt::format("the worst avalanche bias is {}, and Speck's is {}",
                               audit::figure(avalanche.value),
                               audit::figure(named(full, "avalanche").value)),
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
  for (std::size_t key = 0; key < keys; ++key) {
    const audit::PractRand result = audit::run_practrand(subject, key, size_log2);
    if (result == audit::PractRand::missing || result == audit::PractRand::unfinished) {
      claim.observed = result == audit::PractRand::missing ? "RNG_test is not installed"
                                                           : "RNG_test ended without a result";
      return claim;
    }
    failed += result == audit::PractRand::failed ? 1 : 0;
  }
  claim.observed = fmt::format("{} of {} keys failed within {}", failed, keys,
                               format_size(std::uint64_t{1} << size_log2));
  claim.verdict = holds_if(failed == 0);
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
      more_resistant("linear", "a bias of 0.017 against 0.021 (section 6.2.1)",
                     audit::linear_noise(), five, full),
      more_resistant("differential", "a correlation of 0.0003 against -0.0018 (section 6.2.2)",
                     audit::differential_noise(), five, full),
      keeps_security(five, full)};

  report::Gallery maps;
  for (const Checks* checks : {&five, &full}) {
    maps.images.push_back(
        std::get<report::Gallery>(named(*checks, "avalanche").figures.front()).images.front());
  }
  evidence.blocks.emplace_back(maps);
}

}  // namespace counterchain
