#include "coordinator/research/audit/statistics.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "coordinator/research/audit/randomness.hpp"
#include "tests/support/data.hpp"

namespace counterchain::test {
namespace {

TEST(Significance, MatchesClosedForms) {
  EXPECT_NEAR(normal_p(-1.959964), 0.05, 1e-7);
  EXPECT_NEAR(normal_bound(0.05), 1.959964, 1e-6);
  EXPECT_NEAR(chi_square_p(6, 2), std::exp(-3), 1e-12);
  EXPECT_NEAR(binomial_p(9, 10, 0.5), 11.0 / 1024, 1e-12);
  EXPECT_NEAR(two_sided_binomial_p(1, 10, 0.5), 22.0 / 1024, 1e-12);
}

TEST(Significance, FarTailsDoNotThrow) {
  EXPECT_EQ(chi_square_p(1e-12, 32768), 1);
  EXPECT_EQ(chi_square_p(1e12, 32768), 0);
  EXPECT_EQ(two_sided_binomial_p(0, 1'000'000, 0.5), 0);
}

TEST(Statistics, EntropyAndChiSquareOfASmallCase) {
  const Histogram histogram(bytes_of("aabc"));
  EXPECT_DOUBLE_EQ(histogram.entropy(), 1.5);
  EXPECT_DOUBLE_EQ(histogram.chi_square(), 6 * 64 - 4);
  EXPECT_EQ(histogram.p_value(), std::nullopt);
}

TEST(Statistics, Correlation) {
  EXPECT_DOUBLE_EQ(*Correlation(Bytes{1, 2, 3}, Bytes{250, 240, 230}).coefficient(), -1);
  EXPECT_DOUBLE_EQ(*Correlation(Bytes{1, 2, 3}, Bytes{1, 3, 2}).coefficient(), 0.5);
  EXPECT_EQ(Correlation(Bytes{1, 2, 3}, Bytes{7, 7, 7}).coefficient(), std::nullopt);
}

TEST(Randomness, ByteStatisticsCoverWhatTheSequencesLeave) {
  const Bytes bytes = seeded_bytes(16 * usual_most_sequences + 99, 1);
  Bytes following(bytes.begin() + 1, bytes.end());
  following.push_back(bytes.front());
  MemoryInput input(bytes);
  const Randomness found = measure_randomness(input, {.sequence_size = 16});
  EXPECT_EQ(found.sequences, usual_most_sequences);
  EXPECT_EQ(found.histogram.counts(), Histogram(bytes).counts());
  EXPECT_EQ(found.serial.coefficient(), Correlation(bytes, following).coefficient());
}

TEST(Randomness, APartSequenceIsTestedOnlyIfItIsAllThereIs) {
  const Bytes bytes = seeded_bytes(250, 1);
  MemoryInput input(bytes);
  const Randomness several = measure_randomness(input, {.sequence_size = 100});
  EXPECT_EQ(several.nist.front().sequences(), 2);
  EXPECT_EQ(several.histogram.total(), 250);
  const Randomness one = measure_randomness(input, {});
  EXPECT_EQ(one.nist.front().sequences(), 1);
  EXPECT_EQ(one.sequence_bits, 2000);
}

TEST(Statistics, AHistogramOfFewOrOfSparseValuesHasEvenPValues) {
  for (const std::size_t values : {2, 16, 65536}) {
    constexpr int runs = 400;
    int low = 0;
    for (int seed = 0; seed < runs; ++seed) {
      const Bytes bytes = test::seeded_bytes(2 * 8192, seed);
      std::vector<std::size_t> samples;
      for (std::size_t at = 0; at < bytes.size(); at += 2) {
        samples.push_back((bytes[at] << 8 | bytes[at + 1]) % values);
      }
      Histogram histogram(values);
      histogram.add(samples);
      EXPECT_GT(histogram.p_value(), 1e-5) << values;
      low += histogram.p_value() < 0.2 ? 1 : 0;
    }
    EXPECT_GT(two_sided_binomial_p(low, runs, 0.2), 0.001) << values << ": " << low;
  }
}

}  // namespace
}  // namespace counterchain::test
