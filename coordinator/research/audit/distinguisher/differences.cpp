#include "coordinator/research/audit/distinguisher/differences.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <ranges>
#include <set>

#include "coordinator/research/audit/distinguisher/pair_counts.hpp"
#include "coordinator/research/audit/parallel.hpp"

namespace counterchain::audit {

struct Lead {
  BlockBits difference;
  BlockBits mask{};
  double correlation = 0;
  // In standard deviations of chance.
  double strength = 0;
};

struct DifferenceSearch::Stage {
  std::size_t differences;
  unsigned pairs_log2;
  // The masks lie within two bits of it.
  BlockBits centre{};

  constexpr std::uint64_t blocks() const { return 2 * differences << pairs_log2; }
};

namespace {

using Masks = PairCounts::Masks;

constexpr std::size_t most_kept = 256;
// The best of a stage's two million counts reaches this by chance in one stage of 250.
constexpr double least_strength = 6;
constexpr double most_stage_seconds = 6;

void add_to_blocks(ByteView in, const BlockBits& bits, std::size_t block_size, MutableBytes out) {
  const std::uint64_t even = bits.words[0];
  const std::uint64_t odd = bits.words[block_size / 8 - 1];
  const std::uint8_t* from = in.data();
  std::uint8_t* to = out.data();
  for (std::size_t at = 0, size = in.size(); at < size; at += 16) {
    const std::uint64_t first = load_le64(from + at);
    const std::uint64_t second = load_le64(from + at + 8);
    store_le64(first ^ even, to + at);
    store_le64(second ^ odd, to + at + 8);
  }
}

// Encrypts pairs of random blocks, under keys and with data that only its purpose has.
class Sampler {
 public:
  Sampler(const Subject& subject, const Cipher& cipher, std::string_view purpose, Masks masks,
          const BlockBits& centre = {})
      : subject_(subject),
        cipher_(cipher),
        kernel_(select_kernel(cipher, auto_kernel)),
        purpose_(fmt::format("distinguisher {} {}", cipher.name, purpose)),
        no_pairs_(cipher.block_size, masks, centre),
        blocks_(SeededKeys(subject, purpose_ + " blocks")
                    .draw_bytes(PairCounts::most_at_once * cipher.block_size)) {}

  // For each difference, what `summary` makes of the counts of that many pairs.
  template <typename Summary>
  auto measure(std::span<const BlockBits> differences, std::uint64_t pairs, Summary summary) const {
    const std::size_t count = differences.size();
    // Few differences are cut up for the threads, in the same way however many those are.
    const std::size_t slices = std::clamp<std::size_t>(
        std::bit_floor(64 / count), 1, std::max<std::size_t>(1, pairs / PairCounts::most_at_once));
    return map_in_parallel(count, slices == 1 ? subject_.threads : 1, [&](std::size_t which) {
      const auto parts = map_in_parallel(slices, subject_.threads, [&](std::size_t slice) {
        return counts_of(differences[which], pairs / slices, which * slices + slice);
      });
      PairCounts all = no_pairs_;
      for (const PairCounts& part : parts) {
        all.add(part);
      }
      return summary(differences[which], all);
    });
  }

 private:
  PairCounts counts_of(const BlockBits& difference, std::uint64_t pairs, std::size_t index) const {
    constexpr std::uint64_t pairs_under_a_key = 1 << 16;
    const std::size_t block = cipher_.block_size;
    const std::size_t at_once = std::min<std::uint64_t>(pairs, PairCounts::most_at_once);
    SeededKeys draws(subject_, purpose_, index);
    PairCounts counts = no_pairs_;
    Bytes first(at_once * block);
    Bytes second(first.size());
    std::unique_ptr<BlockCipher> keyed;
    while (counts.pairs() < pairs) {
      if (counts.pairs() % pairs_under_a_key == 0) {
        keyed = kernel_.make(draws.draw_bytes(cipher_.key_size));
      }
      // One random offset makes all the blocks new, at a fraction of the cost of drawing them.
      const Bytes offset = draws.draw_bytes(max_block_size);
      add_to_blocks(ByteView(blocks_).first(first.size()),
                    {{load_le64(offset.data()), load_le64(&offset[8])}}, block, first);
      add_to_blocks(first, difference, block, second);
      keyed->encrypt_blocks(first, first);
      keyed->encrypt_blocks(second, second);
      counts.add(first, second);
    }
    return counts;
  }

  const Subject& subject_;
  const Cipher& cipher_;
  const Kernel& kernel_;
  std::string purpose_;
  PairCounts no_pairs_;
  Bytes blocks_;
};

// Those of one bit first.
std::vector<BlockBits> small_differences(const Cipher& cipher, Masks masks) {
  const PairCounts numbering(cipher.block_size, masks);
  std::vector<BlockBits> all(numbering.masks() - 1);
  for (std::size_t number = 0; number < all.size(); ++number) {
    all[number] = numbering.mask(number + 1);
  }
  return all;
}

// Chi-square of all the masks together.
double total_bias(const BlockBits& /*difference*/, const PairCounts& counts) {
  double sum = 0;
  for (std::size_t mask = 0; mask < counts.masks(); ++mask) {
    sum += counts.correlation(mask) * counts.correlation(mask);
  }
  return sum * static_cast<double>(counts.pairs());
}

std::vector<Lead> strong_leads(const BlockBits& difference, const PairCounts& counts) {
  const double scale = std::sqrt(static_cast<double>(counts.pairs()));
  std::vector<Lead> leads;
  for (std::size_t mask = 0; mask < counts.masks(); ++mask) {
    if (const double correlation = counts.correlation(mask);
        std::abs(correlation) * scale > least_strength) {
      leads.push_back({difference, counts.mask(mask), correlation, std::abs(correlation) * scale});
    }
  }
  return leads;
}

}  // namespace

bool DifferenceSearch::is_plainly_weak(const Cipher& cipher) const {
  const std::vector<double> biases =
      Sampler(subject_, cipher, "probe", Masks::of_one_bit)
          .measure(small_differences(cipher, Masks::of_one_bit), 512, total_bias);
  // Chance gives one for each bit.
  return std::ranges::max(biases) > 3 * 8 * static_cast<double>(cipher.block_size);
}

void DifferenceSearch::screen(const Cipher& cipher) {
  const std::vector<BlockBits> all = small_differences(cipher, Masks::of_two_bits_too);
  const std::vector<double> biases =
      Sampler(subject_, cipher, "screen", Masks::of_one_bit).measure(all, 512, total_bias);
  std::vector<std::size_t> order(all.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return biases[i]; });
  kept_.resize(most_kept);
  std::ranges::transform(std::span(order).first(most_kept), kept_.begin(),
                         [&](std::size_t i) { return all[i]; });
}

std::optional<Lead> DifferenceSearch::run(const Cipher& cipher, const Stage& stage) {
  const auto best_mask = [](const BlockBits& difference, const PairCounts& counts) {
    const std::vector<Lead> strong = strong_leads(difference, counts);
    return strong.empty() ? Lead{difference} : std::ranges::max(strong, {}, &Lead::strength);
  };
  std::vector<Lead> leads =
      Sampler(subject_, cipher, fmt::format("{} of 2^{}", stage.differences, stage.pairs_log2),
              Masks::of_two_bits_too, stage.centre)
          .measure(std::span(kept_).first(stage.differences), std::uint64_t{1} << stage.pairs_log2,
                   best_mask);
  // Noise must not undo what fewer rounds have shown, so those without a lead keep their order.
  std::ranges::stable_sort(leads, std::greater(), &Lead::strength);
  std::ranges::transform(leads, kept_.begin(), &Lead::difference);
  return leads.front().strength > 0 ? std::optional(leads.front()) : std::nullopt;
}

bool DifferenceSearch::rank(const Cipher& cipher) {
  const bool shows_at_once = run(cipher, {most_kept, 12}).has_value();
  return run(cipher, {16, 16}) || shows_at_once;
}

std::optional<Witness> DifferenceSearch::confirm(const Cipher& cipher, const Lead& lead) const {
  // Enough to pass even if luck has doubled the lead's correlation.
  constexpr double aimed_strength = 14;
  const std::uint64_t pairs = std::bit_ceil(std::max<std::uint64_t>(
      1 << 18, static_cast<std::uint64_t>(std::pow(aimed_strength / lead.correlation, 2))));
  const auto witness_in = [&](const BlockBits& difference, const PairCounts& counts) {
    const double correlation = counts.correlation(0);
    return Witness{Witness::Kind::differential,
                   difference,
                   lead.mask,
                   correlation,
                   pairs,
                   normal_p(correlation * std::sqrt(static_cast<double>(pairs)))};
  };
  const Witness witness = Sampler(subject_, cipher, "confirmation", Masks::of_one_bit, lead.mask)
                              .measure({&lead.difference, 1}, pairs, witness_in)
                              .front();
  return witness.p_value < witness_level ? std::optional(witness) : std::nullopt;
}

std::optional<Witness> DifferenceSearch::find(const Cipher& cipher, std::span<const Stage> stages) {
  for (const Stage& stage : stages) {
    if (const std::optional<Lead> lead = run(cipher, stage)) {
      if (const std::optional<Witness> witness = confirm(cipher, *lead)) {
        return witness;
      }
    }
  }
  return std::nullopt;
}

std::optional<Witness> DifferenceSearch::find(const Cipher& cipher) {
  static constexpr Stage stages[]{{most_kept, 12}, {16, 16}, {8, 19}, {2, 22}};
  return find(cipher, stages);
}

// Always goes on from the strongest mask whose neighbours have not been counted yet.
std::vector<BlockBits> DifferenceSearch::strongest_masks(const Cipher& cipher,
                                                         Patience& patience) const {
  constexpr std::size_t most_steps = 64;
  constexpr std::size_t most_returned = 2;
  // A faint mask of two bits may lie next to a strong one of four, so the first step looks hardest.
  constexpr Stage first_step{8, 23};
  constexpr Stage later_step{4, 20};
  if (!patience.allows(first_step.blocks() + most_steps * later_step.blocks(),
                       most_stage_seconds)) {
    return {};
  }
  std::map<BlockBits, double> strengths{{BlockBits(), 0}};
  std::set<BlockBits> visited;
  std::vector<BlockBits> best_first{BlockBits()};
  for (auto next = best_first.begin(); next != best_first.end() && visited.size() < most_steps;) {
    const Stage& each_step = visited.empty() ? first_step : later_step;
    const BlockBits centre = *visited.insert(*next).first;
    for (const std::vector<Lead>& leads :
         Sampler(subject_, cipher, "masks", Masks::of_two_bits_too, centre)
             .measure(std::span(kept_).first(each_step.differences), 1U << each_step.pairs_log2,
                      strong_leads)) {
      for (const Lead& lead : leads) {
        strengths[lead.mask] = std::max(strengths[lead.mask], std::abs(lead.correlation));
      }
    }
    best_first.clear();
    std::ranges::copy(std::views::keys(strengths), std::back_inserter(best_first));
    std::ranges::stable_sort(best_first, std::greater(),
                             [&](const BlockBits& mask) { return strengths.at(mask); });
    next = std::ranges::find_if(best_first, [&](auto& mask) { return !visited.contains(mask); });
  }
  // The empty mask comes last.
  best_first.resize(std::min(most_returned, best_first.size() - 1));
  return best_first;
}

std::optional<Witness> DifferenceSearch::find_thoroughly(const Cipher& cipher, const Cipher& below,
                                                         Patience& patience) {
  std::vector<Stage> stages{{most_kept, 17}, {16, 22}};
  for (const BlockBits& mask : strongest_masks(below, patience)) {
    stages.insert(stages.end(), {{most_kept, 17, mask}, {16, 22, mask}});
  }
  std::erase_if(stages, [&](const Stage& stage) {
    return !patience.allows(stage.blocks(), most_stage_seconds);
  });
  return find(cipher, stages);
}

}  // namespace counterchain::audit
