#include <fmt/core.h>

#include <algorithm>

#include "coordinator/research/audit/check.hpp"
#include "coordinator/research/audit/nist/suite.hpp"
#include "coordinator/research/audit/parallel.hpp"

namespace counterchain::audit {
constexpr std::size_t long_run_blocks = 1 << 17;
constexpr std::size_t short_run_blocks = 1 << 10;

Check repeated_blocks(const Subject& subject) {
  const std::size_t size = subject.scheme.cipher().block_size;
  const Bytes ciphertext =
      SeededKeys(subject, "repeated-blocks").encrypt(Bytes(long_run_blocks * size));
  // With a hash in front, sorting seldom has to compare the bytes.
  std::vector<std::pair<std::size_t, std::string_view>> blocks(long_run_blocks);
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    const std::string_view block = text_of(ciphertext).substr(i * size, size);
    blocks[i] = {std::hash<std::string_view>()(block), block};
  }
  std::ranges::sort(blocks);
  const std::size_t repeats = std::ranges::unique(blocks).size();
  return statistical(
      {.name = "repeated-blocks",
       .value = repeats,
       .expected = 0,
       .p_value = binomial_p(repeats, long_run_blocks * (long_run_blocks - 1) / 2,
                             std::ldexp(1, -8 * static_cast<int>(size))),
       .detail = fmt::format("Of {} equal blocks, {} encrypt to a block seen before.",
                             long_run_blocks, repeats)});
}

std::optional<std::size_t> period_of(ByteView keys) {
  const ByteView last = keys.last(block_key_size);
  for (std::size_t period = 1; period < keys.size() / block_key_size; ++period) {
    if (std::ranges::equal(keys.last((period + 1) * block_key_size).first(block_key_size), last)) {
      return period;
    }
  }
  return std::nullopt;
}

Check block_key_period(const Subject& subject) {
  Check check{.name = "block-key-period", .detail = "The scheme has no block keys."};
  const Generator* generator = subject.scheme.generator();
  if (generator == nullptr) {
    return check;
  }
  // Many short runs find rare weak keys, and a few long ones find long cycles.
  constexpr std::size_t runs = 1000;
  constexpr std::size_t long_runs = 16;
  const auto found = map_in_parallel(runs, subject.threads, [&](std::size_t i) {
    const SeededKeys trial(subject, check.name, i);
    Bytes keys((i < long_runs ? long_run_blocks : short_run_blocks) * block_key_size);
    generator->generate(trial.key, generator->start(trial.key).writable(), keys);
    return period_of(keys);
  });
  std::vector<std::size_t> periods;
  for (const auto& period : found) {
    if (period) {
      periods.push_back(*period);
    }
  }
  const auto long_cycles = std::ranges::count_if(std::span(found).first(long_runs),
                                                 &std::optional<std::size_t>::has_value);
  check.grade = pass_if(periods.empty());
  check.detail = fmt::format(
      "The block keys repeat for {} of {} keys followed for {} blocks, and for {} of {} followed "
      "for {}.",
      long_cycles, long_runs, long_run_blocks, periods.size() - long_cycles, runs - long_runs,
      short_run_blocks);
  if (!periods.empty()) {
    std::ranges::sort(periods);
    check.value = periods[periods.size() / 2];
    check.detail += fmt::format(" The periods run from {} to {} blocks, with a median of {}.",
                                periods.front(), periods.back(), *check.value);
  }
  return check;
}

std::vector<Check> nist_checks(const Subject& subject, std::size_t sequences) {
  const Bytes zeros(nist::usual_sequence_bits / 8);
  std::size_t made = 0;
  const auto next = [&] {
    return made == sequences ? Bytes() : SeededKeys(subject, "nist", made++).encrypt(zeros);
  };
  std::vector<Check> checks;
  for (const nist::Result& result : nist::run_suite(next, subject.threads)) {
    const std::string note = result.note();
    checks.push_back(statistical(
        {.name = fmt::format("nist-{}", result.name),
         .value = result.proportion(),
         .expected = 1 - nist::sequence_level,
         .p_value = result.p_value(),
         .detail = fmt::format("The share of p-values that reach {}, in {} sequences of a million "
                               "bits.{}{}",
                               nist::sequence_level, result.sequences(), note.empty() ? "" : " ",
                               note)}));
  }
  return checks;
}

}  // namespace counterchain::audit
