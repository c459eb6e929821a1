#include <fmt/core.h>

#include <algorithm>

#include "coordinator/research/audit/check.hpp"
#include "coordinator/research/audit/parallel.hpp"

namespace counterchain::audit {
namespace {

using report::number;

constexpr std::size_t avalanche_samples = 1 << 15;

double bias_of(std::uint64_t flips, std::uint64_t trials) {
  return std::abs(share(flips, trials) - 0.5);
}

// The bias that chance exceeds, in any of `cells` counts of `trials` each, at the audit's level.
double bias_bound(std::size_t cells, std::size_t trials) {
  return normal_bound(level / static_cast<double>(cells)) / 2 /
         std::sqrt(static_cast<double>(trials));
}

// Judges the count that lies farthest from half of its trials.
Check worst_bias(std::string name, const std::vector<std::uint64_t>& flips, std::size_t trials) {
  const auto [least, most] = std::ranges::minmax(flips);
  const std::uint64_t worst = std::max(most, trials - least);
  return statistical(
      {.name = std::move(name),
       .value = bias_of(worst, trials),
       .expected = 0,
       .p_value = smallest_of_p(two_sided_binomial_p(worst, trials, 0.5), flips.size())});
}

auto count_biased(const std::vector<std::uint64_t>& flips, std::size_t trials) {
  const double bound = bias_bound(flips.size(), trials);
  return std::ranges::count_if(flips, [&](auto count) { return bias_of(count, trials) > bound; });
}

// For each bit of a block, in how many blocks it is set.
std::vector<std::uint64_t> count_bits(ByteView blocks, std::size_t block_size) {
  // Counting bytes first is several times quicker than counting bits.
  std::vector<std::array<std::uint32_t, 256>> bytes(block_size);
  for (std::size_t at = 0; at < blocks.size(); at += block_size) {
    for (std::size_t i = 0; i < block_size; ++i) {
      ++bytes[i][blocks[at + i]];
    }
  }
  std::vector<std::uint64_t> counts(8 * block_size);
  for (std::size_t bit = 0; bit < counts.size(); ++bit) {
    for (std::size_t value = 0; value < 256; ++value) {
      counts[bit] += (value >> bit % 8 & 1) * bytes[bit / 8][value];
    }
  }
  return counts;
}

// A row for each input bit, of how often flipping it flipped each output bit.
std::vector<std::uint64_t> avalanche_matrix(const Subject& subject) {
  const Cipher& cipher = subject.scheme.cipher();
  const std::size_t bits = 8 * cipher.block_size;
  SeededKeys trial(subject, "avalanche");
  const Kernel& kernel = select_kernel(cipher, auto_kernel);
  const Bytes inputs = trial.draw_bytes(avalanche_samples * cipher.block_size);
  Bytes outputs(inputs.size());
  kernel.make(trial.key)->encrypt_blocks(inputs, outputs);
  const auto row_of = [&](std::size_t input_bit) {
    Bytes blocks = inputs;
    for (std::size_t sample = 0; sample < avalanche_samples; ++sample) {
      flip_bit(blocks, sample * bits + input_bit);
    }
    kernel.make(trial.key)->encrypt_blocks(blocks, blocks);
    xor_bytes(blocks, outputs, blocks);
    return count_bits(blocks, cipher.block_size);
  };
  std::vector<std::uint64_t> matrix;
  for (const auto& row : map_in_parallel(bits, subject.threads, row_of)) {
    matrix.insert(matrix.end(), row.begin(), row.end());
  }
  return matrix;
}

Bytes heat_map_png(const std::vector<std::uint64_t>& matrix, std::size_t bits, double bound) {
  Picture map{bits, bits, 3};
  for (std::size_t cell = 0; cell < matrix.size(); ++cell) {
    const double bias = bias_of(matrix[cell], avalanche_samples);
    const auto shade = static_cast<std::uint8_t>(255 * (1 - std::sqrt(2 * bias)));
    std::fill_n(&map.samples[3 * cell], 3, shade);
    if (bias > bound) {
      map.samples[3 * cell] = 220;
    }
  }
  return preview_png(map);
}

}  // namespace

Check avalanche(const Subject& subject) {
  const Cipher& cipher = subject.scheme.cipher();
  const std::vector<std::uint64_t> matrix = avalanche_matrix(subject);
  const double bound = avalanche_noise_floor(cipher);
  Check check = worst_bias("avalanche", matrix, avalanche_samples);
  check.detail = fmt::format(
      "How far from 1/2, at worst, is the chance that flipping one bit of a block flips a given "
      "bit of its encryption by {}. Over {} blocks chance stays below {}; {} of the {} pairs of "
      "bits lie beyond that.",
      cipher.name, avalanche_samples, number(bound), count_biased(matrix, avalanche_samples),
      matrix.size());
  check.figures = {report::Gallery{
      {{fmt::format("Bias of {}: input bits down, output bits across, red beyond chance",
                    cipher.name),
        heat_map_png(matrix, 8 * cipher.block_size, bound)}}}};
  return check;
}

double avalanche_noise_floor(const Cipher& cipher) {
  const std::size_t bits = 8 * cipher.block_size;
  return bias_bound(bits * bits, avalanche_samples);
}

Check key_sensitivity(const Subject& subject) {
  SeededKeys trial(subject, "key-sensitivity");
  const Bytes plaintext = trial.draw_bytes(16 * kibibyte);
  const Bytes ciphertext = trial.encrypt(plaintext);
  const auto flips = map_in_parallel(8 * trial.key.size(), subject.threads, [&](std::size_t bit) {
    SeededKeys other = trial;
    flip_bit(other.key, bit);
    const Bytes changed = other.encrypt(plaintext);
    std::uint64_t count = 0;
    for (std::size_t at = 0; at < changed.size(); at += 8) {
      count += std::popcount(load_le64(&changed[at]) ^ load_le64(&ciphertext[at]));
    }
    return count;
  });
  const std::size_t trials = 8 * plaintext.size();
  Check check = worst_bias("key-sensitivity", flips, trials);
  check.detail = fmt::format(
      "How far from 1/2, at worst, is the share of ciphertext bits that change with one bit of the "
      "key. Chance stays below {}; {} of the {} key bits lie beyond that, and {} change nothing.",
      number(bias_bound(flips.size(), trials)), count_biased(flips, trials), flips.size(),
      std::ranges::count(flips, 0));
  return check;
}

}  // namespace counterchain::audit
