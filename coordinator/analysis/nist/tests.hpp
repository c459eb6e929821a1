#pragma once

#include <string_view>
#include <vector>

#include "common/base/bytes.hpp"

// The 15 tests of NIST SP 800-22 revision 1a, with its default parameters.
namespace counterchain::nist {

// One bit to a byte.
using Bits = ByteView;
using PValues = std::vector<double>;

inline constexpr std::size_t usual_sequence_bits = 1'000'000;
inline constexpr std::size_t max_sequence_bits = 10'000'000;
// The standard judges the uniformity of no fewer p-values.
inline constexpr std::uint64_t least_for_uniformity = 55;

struct Test {
  std::string_view name;
  std::size_t least_bits;
  // Needs least_bits. Gives nothing if the test still does not apply to this sequence.
  PValues (*run)(Bits);
  // Its p-values are only roughly uniform, which ideal data shows in more sequences than this.
  std::uint64_t (*limit)(std::size_t bits);
  // Where a p-value of 0 is only a placeholder, the chance that ideal data gets it.
  double chance_of_zero = 0;
};

const std::vector<Test>& tests();

// The most significant bit of each byte comes first.
Bytes unpack_bits(ByteView bytes);

PValues frequency(Bits bits);
PValues block_frequency(Bits bits);
// Gives 0 if the ones outnumber the zeros, or the reverse, by this many standard deviations.
inline constexpr double lopsided = 4;
PValues runs(Bits bits);
PValues longest_run(Bits bits);

// Forward, then backward.
PValues cumulative_sums(Bits bits);
// For the states -4 to 4, and -9 to 9, without 0. A walk with fewer cycles gives none.
inline constexpr std::size_t least_cycles = 500;
PValues random_excursions(Bits bits);
PValues random_excursions_variant(Bits bits);

// For the 148 templates, in rising order.
PValues non_overlapping_template(Bits bits);
PValues overlapping_template(Bits bits);
PValues universal(Bits bits);
PValues approximate_entropy(Bits bits);
PValues serial(Bits bits);

PValues rank(Bits bits);
PValues linear_complexity(Bits bits);

PValues dft(Bits bits);
// About the most bytes that it holds for so many bits. No other test needs as many.
std::size_t dft_memory(std::size_t bits);

// What the tests share.

// The whole blocks of that size.
std::vector<Bits> blocks_of(Bits bits, std::size_t size);
std::size_t ones_in(Bits bits);
// At most 32 bits, the first being the most significant.
std::uint32_t number_of(Bits bits);
// The chi-square test of classes that have those shares.
PValues fit(std::span<const std::uint64_t> counts, std::span<const double> shares);

}  // namespace counterchain::nist
