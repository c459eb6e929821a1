// The security claims of the two Serpent papers.

#include <fmt/core.h>

#include <algorithm>

#include "common/block_keys/logistic.hpp"
#include "coordinator/analysis/audit/audit.hpp"
#include "coordinator/analysis/audit/diffusion_checks.hpp"
#include "coordinator/analysis/audit/pattern_checks.hpp"
#include "coordinator/analysis/audit/picture_checks.hpp"
#include "coordinator/experiment/security/security_evidence.hpp"

namespace counterchain {
namespace {

Claim key_space(std::string_view where) {
  return refuted({.claim = "Block keys widen the key space from 2^256 to n · 2^256 for n blocks",
                  .reported = fmt::format("n · 2^256 ({})", where),
                  .observed = "by argument, at most 2^256",
                  .rule = "every block key follows from one secret of at most 256 bits, so trying "
                          "each such secret on the first block finds them all",
                  .note = "A longer message gives an attacker no more keys to try."});
}

Claim hides_patterns(const audit::Subject& subject, const audit::Check& repeats,
                     std::string reported, std::string note) {
  return judged_by(
      {repeats},
      {.claim = fmt::format("Block keys hide patterns: {}", subject.scheme.description()),
       .reported = std::move(reported),
       .rule = "holds if a constant plaintext repeats no more blocks than chance allows",
       .note = repeats.detail + " " + std::move(note)});
}

Claim paper_range_of_r(const audit::Subject& subject) {
  constexpr std::size_t draws = 1000;
  constexpr std::size_t blocks = 100;
  audit::Trial trial(subject, "range of r");
  const auto fraction = [&] {
    constexpr std::uint64_t steps = std::uint64_t{1} << 53;
    return audit::share(trial.draw_below(steps) | 1, steps);
  };
  const Generator& ours = *subject.scheme.generator();
  std::size_t repeating = 0;
  std::size_t repeating_here = 0;
  Bytes keys(blocks * block_key_size);
  for (std::size_t draw = 0; draw < draws; ++draw) {
    const double x = fraction();
    logistic_bytes(x, 4 * fraction(), keys);
    repeating += audit::period_of(keys) ? 1 : 0;
    const Bytes key = trial.draw_bytes(block_key_size);
    ours.generate(key, ours.start(key).writable(), keys);
    repeating_here += audit::period_of(keys) ? 1 : 0;
  }
  return {.claim = "The logistic map gives each block a different key",
          .reported = "it does, with r drawn from (0, 4) (Algorithm 1, section 4.3.2)",
          .observed = fmt::format("with that range, {} of {} draws repeated a key within {} blocks",
                                  repeating, draws, blocks),
          .rule = "holds if no draw repeats a key",
          .verdict = holds_if(repeating == 0),
          .note = fmt::format("For most r below 3.57 the map settles into a short cycle. With the "
                              "narrower range that `logistic` uses, {} of {} draws repeated a key.",
                              repeating_here, draws)};
}

Claim passes_nist(const std::vector<audit::Check>& checks, std::size_t sequences) {
  const auto count = [&](Grade grade) {
    return std::ranges::count(checks, grade, &audit::Check::grade);
  };
  return judged_by(
      checks,
      {.claim = "The ciphertext passes the NIST statistical tests",
       .reported = "all tests pass (section 4.3.3)",
       .observed = fmt::format("over {} sequences, {} tests passed and {} failed", sequences,
                               count(Grade::pass), count(Grade::fail)),
       .rule = fmt::format("holds if no test's overall p-value is below {}", audit::level),
       .note =
           "Serpent in ctr looks random under any key, so this says nothing of the block keys."});
}

}  // namespace

void judge_serpent_lorenz(SecurityEvidence& evidence) {
  const audit::Picture picture = audit::drawn_picture();
  report::Gallery gallery =
      audit::plain_and_encrypted(evidence.subject({"serpent", "ecb"}), picture);
  for (const auto& [generator, reported] :
       {std::pair{"lorenz96", "its keys resolve ECB's problem with patterns (section 4)"},
        {"bkg", "its keys remove any pattern (section 2)"}}) {
    const audit::Subject subject = evidence.subject({"serpent", "ecb", generator});
    const audit::Check repeats = audit::repeated_blocks(subject);
    const audit::Check period = audit::block_key_period(subject);
    evidence.claims.push_back(hides_patterns(subject, repeats, reported, period.detail));
    evidence.show(subject, {repeats, period});
    gallery.images.push_back(audit::plain_and_encrypted(subject, picture).images.back());
  }
  evidence.claims.push_back(key_space("section 5.5"));
  evidence.blocks.emplace_back(gallery);
}

void judge_serpent_logistic(SecurityEvidence& evidence) {
  const audit::Subject subject = evidence.subject({"serpent", "ctr", "logistic"});
  const std::size_t sequences = evidence.settings.quick ? 8 : audit::usual_sequences;
  const audit::Check repeats = audit::repeated_blocks(subject);
  std::vector<audit::Check> checks = audit::nist_checks(subject, sequences);
  evidence.claims = {
      paper_range_of_r(subject),
      hides_patterns(subject, repeats, "a key for each block conceals patterns (section 4.3.2)",
                     "In ctr the counter hides them even under one key."),
      passes_nist(checks, sequences), key_space("section 4.3.1")};
  checks.insert(checks.begin(), {repeats, audit::key_sensitivity(subject)});
  evidence.show(subject, checks);
}

}  // namespace counterchain
