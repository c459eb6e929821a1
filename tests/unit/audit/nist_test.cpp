#include <gmock/gmock.h>

#include <cmath>

#include "common/base/names.hpp"
#include "coordinator/research/audit/nist/suite.hpp"
#include "coordinator/research/audit/randomness.hpp"
#include "tests/support/data.hpp"
#include "tests/unit/audit/bits_of_e.hpp"

namespace counterchain::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;

std::vector<nist::Result> suite_on(std::vector<Bytes> sequences, unsigned threads = 2) {
  sequences.emplace_back();
  std::size_t next = 0;
  return nist::run_suite([&] { return sequences.at(next++); }, threads);
}

Bytes bits_from(std::string_view digits) {
  Bytes bits;
  for (const char digit : digits) {
    bits.push_back(digit == '1' ? 1 : 0);
  }
  return bits;
}

TEST(Nist, TheBitsOfEGiveThePValuesOfAppendixB) {
  const Bytes e = bits_of_e(125'000);
  if (const auto path = public_vectors("e-1000000bits.bin")) {
    EXPECT_TRUE(read_file(*path) == e);
  }
  struct Expected {
    std::string_view test;
    std::size_t count;
    std::size_t index;
    double p_value;
  };
  const auto results = suite_on({e});
  for (const Expected& expected :
       std::initializer_list<Expected>{{"frequency", 1, 0, 0.953749},
                                       {"block-frequency", 1, 0, 0.211072},
                                       {"cumulative-sums", 2, 0, 0.669887},
                                       {"cumulative-sums", 2, 1, 0.724266},
                                       {"runs", 1, 0, 0.561917},
                                       {"longest-run", 1, 0, 0.718945},
                                       {"rank", 1, 0, 0.306156},
                                       {"dft", 1, 0, 0.847187},
                                       {"non-overlapping-template", 148, 0, 0.078790},
                                       {"universal", 1, 0, 0.282568},
                                       {"approximate-entropy", 1, 0, 0.700073},
                                       {"random-excursions", 8, 4, 0.786868},
                                       {"random-excursions-variant", 18, 8, 0.826009},
                                       {"serial", 2, 0, 0.766182},
                                       // These two with the corrected class probabilities.
                                       {"overlapping-template", 1, 0, 0.159032},
                                       {"linear-complexity", 1, 0, 0.826194}}) {
    SCOPED_TRACE(expected.test);
    const nist::Result& result = find_named(results, expected.test, "test");
    ASSERT_EQ(result.tallies.size(), expected.count);
    EXPECT_NEAR(result.tallies[expected.index].p_value(), expected.p_value, 1e-5);
    EXPECT_GE(result.p_value(), nist::sequence_level);
  }
}

TEST(Nist, TheShortWorkedExamplesHold) {
  const Bytes pi = bits_from(
      "11001001000011111101101010100010001000010110100011"
      "00001000110100110001001100011001100010100010111000");
  EXPECT_THAT(nist::frequency(pi), ElementsAre(DoubleNear(0.109599, 1e-6)));
  EXPECT_THAT(nist::runs(pi), ElementsAre(DoubleNear(0.500798, 1e-6)));
  EXPECT_THAT(nist::cumulative_sums(pi),
              ElementsAre(DoubleNear(0.219194, 1e-6), DoubleNear(0.114866, 1e-6)));
}

TEST(Nist, EachTestAppliesFromItsLeastSizeAndAcceptsRandomBitsThere) {
  for (const nist::Test& test : nist::tests()) {
    SCOPED_TRACE(test.name);
    const Bytes bits = nist::unpack_bits(seeded_bytes(divide_rounding_up(test.least_bits, 8), 1));
    EXPECT_THAT(test.run(bits), testing::Each(testing::AllOf(testing::Gt(1e-5), testing::Le(1))));
  }
  for (const auto& result : suite_on({seeded_bytes(125, 1)})) {
    EXPECT_EQ(result.p_value().has_value(),
              find_named(nist::tests(), result.name, "test").least_bits <= 1000)
        << result.name;
  }
}

TEST(Nist, EveryUniversalWordSizeAcceptsRandomBits) {
  for (const std::size_t bytes : {48'480, 113'120, 258'560, 581'760}) {
    EXPECT_GT(nist::universal(nist::unpack_bits(seeded_bytes(bytes, 2))).at(0), 0.001) << bytes;
  }
}

TEST(Nist, AWalkWithFewCyclesHasNoExcursionTests) {
  const Bytes ones(1'000'000, 1);
  EXPECT_THAT(nist::random_excursions(ones), testing::IsEmpty());
  EXPECT_THAT(nist::random_excursions_variant(ones), testing::IsEmpty());
}

TEST(Nist, AShiftRegisterLooksFairButFailsLinearComplexity) {
  Bytes bits = nist::unpack_bits(seeded_bytes(125'000, 3));
  for (std::size_t i = 89; i < bits.size(); ++i) {
    bits[i] = bits[i - 89] ^ bits[i - 38];
  }
  EXPECT_GT(nist::frequency(bits).at(0), 0.001);
  EXPECT_LT(nist::linear_complexity(bits).at(0), 1e-100);
}

TEST(Nist, ManySequencesAreJudgedByProportionAndByUniformity) {
  nist::Tally even;
  nist::Tally bunched;
  nist::Tally too_many_failures;
  for (int i = 0; i < 100; ++i) {
    even.add((i + 0.5) / 100);
    bunched.add(0.5);
    too_many_failures.add(i < 10 ? 0.001 : (i + 0.5) / 100);
  }
  EXPECT_EQ(even.passed(), 99);
  EXPECT_EQ(even.judged_p_value(), 1);
  EXPECT_EQ(bunched.passed(), 100);
  EXPECT_LT(bunched.judged_p_value(), 1e-100);
  EXPECT_EQ(too_many_failures.p_value(), 1);
  EXPECT_LT(too_many_failures.judged_p_value(), 1e-6);
}

TEST(Nist, OneLopsidedSequenceDoesNotDecideTheRunsOfMany) {
  const auto runs_p = [](const std::vector<Bytes>& sequences) {
    const auto results = suite_on(sequences);
    return find_named(results, "runs", "test").p_value().value();
  };
  const Bytes zeros(1000);
  EXPECT_EQ(runs_p({zeros}), 0);
  EXPECT_LT(runs_p({zeros, zeros}), 1e-6);
  std::vector<Bytes> sequences{zeros};
  while (sequences.size() < 50) {
    sequences.push_back(seeded_bytes(1000, sequences.size()));
  }
  EXPECT_GT(runs_p(sequences), 0.001);
}

TEST(Nist, PastItsLimitATallyIsJudgedAsAnAverageSample) {
  // The tenths hold 150, 50 and eight times 100, for a chi-square of 50. Thirty miss the level.
  nist::Tally uneven;
  for (int i = 0; i < 1000; ++i) {
    const double low = i < 30 ? 0.001 : 0.05;
    uneven.add(i < 150 ? low : (i + 0.5) / 1000);
  }
  EXPECT_NEAR(uneven.p_value(), 1.07724e-07, 1e-12);
  EXPECT_EQ(uneven.judged_p_value(1000), uneven.judged_p_value());
  // A chi-square of 9 + 41 / 10, and twice the chance of 30 in 1000 at 0.019 each.
  EXPECT_NEAR(uneven.p_value(100), 0.158133, 1e-6);
  EXPECT_NEAR(uneven.judged_p_value(100), 0.022253, 1e-6);

  // Too few for uniformity, so Fisher's combination of two: q (1 - ln q), where q is their product.
  nist::Tally tenths;
  for (int i = 0; i < 1000; ++i) {
    tenths.add(0.1);
  }
  EXPECT_NEAR(tenths.p_value(2), 0.01 * (1 - std::log(0.01)), 1e-9);
}

std::vector<Bytes> seeded_sequences(std::size_t count, std::size_t bits) {
  const Bytes bytes = seeded_bytes(count * bits / 8, bits);
  std::vector<Bytes> sequences;
  for (const ByteView sequence : nist::blocks_of(bytes, bits / 8)) {
    sequences.emplace_back(sequence.begin(), sequence.end());
  }
  return sequences;
}

std::vector<std::string_view> failed_tests(const std::vector<nist::Result>& results) {
  std::vector<std::string_view> names;
  for (const nist::Result& result : results) {
    if (result.p_value().value_or(1) < randomness_level) {
      names.push_back(result.name);
    }
  }
  return names;
}

TEST(Nist, IdealDataPassesWhereItsPValuesAreFarFromUniform) {
  struct Case {
    std::size_t sequences;
    std::size_t bits;
    std::string_view coarse;
  };
  for (const auto& [sequences, bits, coarse] :
       {Case{20'000, 128, "frequency"}, Case{1000, 10'000, "dft"},
        Case{1000, 65'536, "approximate-entropy"}}) {
    SCOPED_TRACE(bits);
    const auto results = suite_on(seeded_sequences(sequences, bits));
    EXPECT_LT(find_named(results, coarse, "test").tallies.at(0).p_value(), randomness_level);
    EXPECT_THAT(failed_tests(results), testing::IsEmpty());
  }
}

TEST(Nist, BadDataStillFailsPastTheLimits) {
  EXPECT_EQ(failed_tests(suite_on(std::vector(1000, Bytes(16)))).size(), 5);
  EXPECT_EQ(failed_tests(suite_on(std::vector(60, Bytes(8192)))).size(), 8);

  EXPECT_EQ(failed_tests(suite_on(std::vector(60, seeded_bytes(16, 1)))).size(), 5);

  // Each byte's low bit is set, so 56% of the bits are ones.
  std::vector<Bytes> biased = seeded_sequences(1000, 128);
  for (Bytes& sequence : biased) {
    std::ranges::for_each(sequence, [](std::uint8_t& byte) { byte |= 1; });
  }
  EXPECT_THAT(failed_tests(suite_on(biased)), testing::Contains("frequency"));

  std::vector<Bytes> periodic = seeded_sequences(100, 10'000);
  for (Bytes& sequence : periodic) {
    for (std::size_t i = 50; i < sequence.size(); ++i) {
      sequence[i] = sequence[i - 50];
    }
  }
  EXPECT_THAT(failed_tests(suite_on(periodic)), testing::Contains("dft"));

  std::vector<Bytes> gaps = seeded_sequences(1000, 10'000);
  std::fill(gaps.end() - 40, gaps.end(), Bytes(1250));
  EXPECT_EQ(failed_tests(suite_on(gaps)).size(), 6);
}

TEST(Nist, TheUsualRunCountsInFull) {
  for (const nist::Test& test : nist::tests()) {
    EXPECT_GE(test.limit(nist::usual_sequence_bits), usual_most_sequences) << test.name;
  }
}

TEST(Nist, ANoteSaysWhyATestIsJudgedOnLess) {
  const auto results = suite_on(seeded_sequences(60, 10'000));
  EXPECT_EQ(find_named(results, "frequency", "test").note(), "");
  EXPECT_EQ(find_named(results, "rank", "test").note(), "Needs sequences of 38912 bits.");
  EXPECT_EQ(find_named(results, "dft", "test").note(),
            "Its 60 sequences count as 54, as far as its approximation is trusted.");
  const auto zeros = suite_on({Bytes(125'000)});
  EXPECT_EQ(find_named(zeros, "random-excursions", "test").note(),
            "Needs a sequence whose walk has 500 cycles.");
}

TEST(Nist, TemplatesAreNotJudgedInShortSequences) {
  const auto results = suite_on({seeded_bytes(10'000, 1)});
  EXPECT_EQ(find_named(results, "non-overlapping-template", "test").sequences(), 0);
}

TEST(Nist, LongAwkwardSequencesGetFewerThreads) {
  EXPECT_EQ(nist::affordable_threads(nist::usual_sequence_bits, 64), 64);
  EXPECT_EQ(nist::affordable_threads(10'000'000, 64), 23);
  EXPECT_EQ(nist::affordable_threads(9'999'992, 64), 7);
}

TEST(Nist, ThreadsDoNotChangeTheResults) {
  std::vector<Bytes> sequences(30);
  for (std::uint64_t seed = 0; seed < sequences.size(); ++seed) {
    sequences[seed] = seeded_bytes(5000, seed);
  }
  const auto alone = suite_on(sequences, 1);
  const auto shared = suite_on(sequences, 3);
  EXPECT_EQ(alone.front().sequences(), 30);
  for (std::size_t i = 0; i < alone.size(); ++i) {
    EXPECT_EQ(alone[i].p_value(), shared[i].p_value()) << alone[i].name;
  }
}

}  // namespace
}  // namespace counterchain::test
