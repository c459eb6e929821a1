// Holds the NIST tests that take short cuts against their definitions, worked a bit at a time.

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "coordinator/research/audit/nist/suite.hpp"
#include "coordinator/research/audit/statistics.hpp"
#include "tests/support/data.hpp"

namespace counterchain::test {
namespace {

using nist::Bits;

Bytes seeded_bits(std::size_t size, std::uint64_t seed) {
  Bytes bits = seeded_bytes(size, seed);
  for (std::uint8_t& bit : bits) {
    bit &= 1;
  }
  return bits;
}

Bytes periodic_bits(std::size_t size, std::size_t period) {
  Bytes bits = seeded_bits(size, period);
  for (std::size_t i = period; i < size; ++i) {
    bits[i] = bits[i - period];
  }
  return bits;
}

std::vector<Bytes> bits_of_every_kind(std::size_t size) {
  Bytes last_only(size);
  last_only.back() = 1;
  return {seeded_bits(size, 1),   seeded_bits(size, 2),          Bytes(size), Bytes(size, 1),
          periodic_bits(size, 7), periodic_bits(size, size / 2), last_only};
}

double plain_dft(Bits bits) {
  const auto size = static_cast<double>(bits.size());
  double below = 0;
  for (std::size_t k = 0; k < bits.size() / 2; ++k) {
    const auto turn = std::polar(1.0, 2 * std::numbers::pi * static_cast<double>(k) / size);
    std::complex<double> sum;
    for (const std::uint8_t bit : bits) {
      sum = sum * turn + (2.0 * bit - 1);
    }
    below += std::norm(sum) < std::log(20.0) * size ? 1 : 0;
  }
  return normal_p((below - 0.475 * size) / std::sqrt(size * 0.95 * 0.05 / 4));
}

std::size_t plain_complexity(Bits bits) {
  Bytes taps(bits.size() + 1);
  taps[0] = 1;
  Bytes earlier = taps;
  std::size_t length = 0;
  for (std::size_t i = 0, shift = 1; i < bits.size(); ++i, ++shift) {
    int discrepancy = 0;
    for (std::size_t j = 0; j <= length; ++j) {
      discrepancy ^= taps[j] & bits[i - j];
    }
    if (discrepancy == 0) {
      continue;
    }
    const Bytes before = taps;
    for (std::size_t j = shift; j < taps.size(); ++j) {
      taps[j] ^= earlier[j - shift];
    }
    if (2 * length <= i) {
      length = i + 1 - length;
      earlier = before;
      shift = 0;
    }
  }
  return length;
}

std::size_t plain_rank(Bits matrix) {
  std::vector<Bytes> rows;
  for (const Bits row : nist::blocks_of(matrix, 32)) {
    rows.push_back(copy_of(row));
  }
  for (std::size_t column = 0; column < 32; ++column) {
    const auto found = std::ranges::find(rows, 1, [&](const Bytes& row) { return row[column]; });
    if (found == rows.end()) {
      continue;
    }
    const Bytes pivot = std::move(*found);
    rows.erase(found);
    for (Bytes& row : rows) {
      if (row[column] == 1) {
        xor_bytes(row, pivot, row);
      }
    }
  }
  return 32 - rows.size();
}

std::vector<int> positions_of(Bits bits) {
  std::vector<int> positions{0};
  for (const std::uint8_t bit : bits) {
    positions.push_back(positions.back() + 2 * bit - 1);
  }
  return positions;
}

// The forward p-value, from a walk of that size that goes straight out as far, then dithers.
double plain_cumulative_sum(Bits bits) {
  const auto [lowest, highest] = std::ranges::minmax(positions_of(bits));
  Bytes straight(std::max(highest, -lowest), 1);
  while (straight.size() < bits.size()) {
    straight.push_back(straight.back() ^ 1);
  }
  return nist::cumulative_sums(straight).at(0);
}

TEST(NistReference, BitsAreUnpackedCountedAndReadAtEveryLength) {
  const Bytes bytes = seeded_bytes(2000, 1);
  const Bytes bits = nist::unpack_bits(bytes);
  for (std::size_t i = 0; i < 8 * bytes.size(); ++i) {
    ASSERT_EQ(bits.at(i), bytes[i / 8] >> (7 - i % 8) & 1);
  }
  std::uint32_t number = 0;
  for (std::size_t size = 0; size <= 32; ++size) {
    const Bits some = Bits(bits).subspan(3, size);
    EXPECT_EQ(nist::number_of(some), number);
    EXPECT_EQ(nist::ones_in(some), std::popcount(number));
    number = number << 1 | bits[3 + size];
  }
  EXPECT_EQ(nist::ones_in(Bytes(1001, 1)), 1001);
}

TEST(NistReference, TheTransformAgreesAtEveryShapeOfSize) {
  // Between them, grids of odd and even heights and widths, awkward widths, and a single row.
  for (std::size_t size = 2; size <= 130; ++size) {
    for (const Bytes& bits : bits_of_every_kind(size)) {
      EXPECT_NEAR(nist::dft(bits).at(0), plain_dft(bits), 1e-9) << size;
    }
  }
  for (const std::size_t size : {1000, 1009, 1016, 1024, 1125, 1232}) {
    const Bytes bits = seeded_bits(size, size);
    EXPECT_NEAR(nist::dft(bits).at(0), plain_dft(bits), 1e-9) << size;
  }
}

TEST(NistReference, LinearComplexityAgreesForAnyNumberOfBlocks) {
  constexpr std::array shares{0.010417, 0.03125, 0.125, 0.5, 0.25, 0.0625, 0.020833};
  std::vector<Bytes> blocks = bits_of_every_kind(500);
  while (blocks.size() < 260) {
    blocks.push_back(seeded_bits(500, blocks.size()));
  }
  std::array<std::uint64_t, shares.size()> counts{};
  Bytes bits;
  for (const Bytes& block : blocks) {
    append(bits, block);
    ++counts[std::clamp<std::size_t>(plain_complexity(block), 247, 253) - 247];
    ASSERT_EQ(nist::linear_complexity(bits), nist::fit(counts, shares)) << bits.size();
  }
}

TEST(NistReference, RankAgrees) {
  constexpr double full = 0.2887880952;
  constexpr std::array shares{full, 2 * full, 1 - 3 * full};
  std::vector<Bytes> matrices = bits_of_every_kind(1024);
  while (matrices.size() < 100) {
    matrices.push_back(seeded_bits(1024, matrices.size()));
  }
  for (const Bytes& matrix : matrices) {
    std::array<std::uint64_t, shares.size()> counts{};
    ++counts[std::min<std::size_t>(32 - plain_rank(matrix), 2)];
    EXPECT_EQ(nist::rank(matrix), nist::fit(counts, shares));
  }
}

TEST(NistReference, CumulativeSumsMissNoExtreme) {
  for (std::size_t size = 5000; size < 5064; ++size) {
    const Bytes bits = seeded_bits(size, size);
    EXPECT_THAT(nist::cumulative_sums(bits),
                testing::ElementsAre(plain_cumulative_sum(bits),
                                     plain_cumulative_sum(Bytes(bits.rbegin(), bits.rend()))));
  }
}

TEST(NistReference, ExcursionsMissNoVisit) {
  // Straight out and back, to every distance on both sides, which makes 500 cycles.
  Bytes bits;
  for (std::size_t distance = 1; distance <= 250; ++distance) {
    bits.insert(bits.end(), distance, 1);
    bits.insert(bits.end(), 2 * distance, 0);
    bits.insert(bits.end(), distance, 1);
  }
  // The first walk ends at zero, and the others within a cycle.
  for (const std::size_t more : {0, 1, 20'001}) {
    append(bits, seeded_bits(more, more));
    const std::vector<int> positions = positions_of(bits);
    const auto visits = [&](int state) {
      return static_cast<double>(std::ranges::count(positions, state));
    };
    const double cycles = visits(0) - (positions.back() == 0 ? 1 : 0);
    nist::PValues expected;
    for (int state = -9; state <= 9; ++state) {
      if (state != 0) {
        expected.push_back(
            normal_p((visits(state) - cycles) / std::sqrt(cycles * (4 * std::abs(state) - 2))));
      }
    }
    EXPECT_EQ(nist::random_excursions_variant(bits), expected) << more;
  }
}

}  // namespace
}  // namespace counterchain::test
