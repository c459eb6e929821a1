#include <fmt/core.h>
#include <gmock/gmock.h>

#include "common/crypto/cipher/variants.hpp"
#include "coordinator/research/audit/distinguisher/integrals.hpp"
#include "coordinator/research/audit/distinguisher/pair_counts.hpp"
#include "tests/support/data.hpp"

namespace counterchain::audit {
namespace {

// The plain way, one pair at a time.
double correlation_in(ByteView first, ByteView second, std::size_t block, const BlockBits& mask) {
  double sum = 0;
  for (std::size_t at = 0; at < first.size(); at += block) {
    int parity = 0;
    for (std::size_t word = 0; word < block / 8; ++word) {
      parity ^=
          std::popcount((load_le64(&first[at + 8 * word]) ^ load_le64(&second[at + 8 * word])) &
                        mask.words[word]);
    }
    sum += parity % 2 == 0 ? 1 : -1;
  }
  return sum * static_cast<double>(block) / static_cast<double>(first.size());
}

TEST(Distinguisher, TransposedCountsAreThoseOfEachPairAlone) {
  for (const std::size_t block : {8, 16}) {
    for (const std::size_t pairs : {std::size_t{1024}, PairCounts::most_at_once}) {
      const Bytes first = test::seeded_bytes(pairs * block, 1);
      const Bytes second = test::seeded_bytes(pairs * block, 2);
      PairCounts counts(block, PairCounts::Masks::of_two_bits_too, {{0x8000'0000'0100'0003, 0}});
      counts.add(first, second);
      for (std::size_t number = 0; number < counts.masks(); number += 59) {
        ASSERT_EQ(counts.correlation(number),
                  correlation_in(first, second, block, counts.mask(number)))
            << block << " " << pairs << " " << number;
      }
    }
  }
}

TEST(Distinguisher, TheEmptyMaskIsNoFind) {
  PairCounts counts(8, PairCounts::Masks::of_one_bit, BlockBits::of(5, 5));
  counts.add(Bytes(8 * 512), Bytes(8 * 512));
  EXPECT_EQ(counts.correlation(0), 1);
  EXPECT_EQ(counts.mask(6), BlockBits());
  EXPECT_EQ(counts.correlation(6), 0);
}

TEST(Distinguisher, TheSquareIntegralHoldsForThreeRoundsOfAes) {
  const Subject subject{Scheme()};
  const Witness three = find_integral(subject, cipher_named("aes-128:rounds=3"), 1).value();
  EXPECT_EQ(three.difference.count(), 8);
  EXPECT_EQ(three.mask.count(), 128);
  EXPECT_FALSE(find_integral(subject, cipher_named("aes-128:rounds=4"), 1));
  EXPECT_FALSE(
      confirm_integral(subject, cipher_named("aes-128:rounds=4"), three.difference, three.mask));
  EXPECT_EQ(closed_group_in(subject, cipher_named("aes-128:rounds=2")).value().hex(16),
            "ff00000000ff00000000ff00000000ff");
}

}  // namespace
}  // namespace counterchain::audit
