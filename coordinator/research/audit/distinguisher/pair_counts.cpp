#include "coordinator/research/audit/distinguisher/pair_counts.hpp"

#include <algorithm>
#include <functional>

#include "common/base/cpu.hpp"

namespace counterchain::audit {
namespace {

struct Tally {
  ByteView first;
  ByteView second;
  std::size_t bits;
  BlockBits centre;
  std::span<std::uint64_t> odd;
};

// After it, row r holds bit r of every word, so one XOR and one count serve 64 pairs.
template <std::size_t Width>
[[gnu::always_inline]] inline void transpose(std::uint64_t (*rows)[Width]) {
  std::uint64_t mask = 0xffff'ffff;
  for (std::size_t distance = 32; distance != 0; distance /= 2, mask ^= mask << distance) {
    for (std::size_t row = 0; row < 64; row = (row + distance + 1) & ~distance) {
      std::uint64_t* __restrict low = rows[row];
      std::uint64_t* __restrict high = rows[row + distance];
      for (std::size_t i = 0; i < Width; ++i) {
        const std::uint64_t moved = (low[i] >> distance ^ high[i]) & mask;
        low[i] ^= moved << distance;
        high[i] ^= moved;
      }
    }
  }
}

template <std::size_t Width>
[[gnu::always_inline]] inline std::uint64_t bits_that_differ(const std::uint64_t (&a)[Width],
                                                             const std::uint64_t (&b)[Width]) {
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < Width; ++i) {
    sum += static_cast<std::uint64_t>(std::popcount(a[i] ^ b[i]));
  }
  return sum;
}

template <std::size_t Width, std::size_t Words>
[[gnu::always_inline]] inline void tally_tile(const std::uint8_t* first, const std::uint8_t* second,
                                              const Tally& tally) {
  constexpr std::size_t bits = 64 * Words;
  alignas(64) std::uint64_t rows[bits][Width];
  for (std::size_t row = 0; row < 64; ++row) {
    for (std::size_t i = 0; i < Width; ++i) {
      for (std::size_t word = 0; word < Words; ++word) {
        const std::size_t at = 8 * ((row * Width + i) * Words + word);
        rows[64 * word + row][i] = load_le64(first + at) ^ load_le64(second + at);
      }
    }
  }
  for (std::size_t word = 0; word < Words; ++word) {
    transpose<Width>(&rows[64 * word]);
  }
  alignas(64) std::uint64_t centre[Width]{};
  for (std::size_t bit = 0; bit < bits; ++bit) {
    for (std::size_t i = 0; tally.centre.has(bit) && i < Width; ++i) {
      centre[i] ^= rows[bit][i];
    }
  }
  static constexpr std::uint64_t nothing[Width]{};
  std::uint64_t* count = tally.odd.data();
  *count++ += bits_that_differ(centre, nothing);
  for (const auto& row : rows) {
    *count++ += bits_that_differ(centre, row);
  }
  for (std::size_t a = 1; tally.odd.size() > 1 + bits && a < bits; ++a) {
    alignas(64) std::uint64_t near[Width];
    for (std::size_t i = 0; i < Width; ++i) {
      near[i] = centre[i] ^ rows[a][i];
    }
    for (std::size_t b = 0; b < a; ++b) {
      *count++ += bits_that_differ(near, rows[b]);
    }
  }
}

template <std::size_t Words>
[[gnu::always_inline]] inline void tally_blocks(const Tally& tally) {
  constexpr std::size_t widest = PairCounts::most_at_once / 64;
  constexpr std::size_t narrow = 8;
  if (tally.first.size() == PairCounts::most_at_once * 8 * Words) {
    tally_tile<widest, Words>(tally.first.data(), tally.second.data(), tally);
    return;
  }
  for (std::size_t at = 0; at < tally.first.size(); at += 64 * narrow * 8 * Words) {
    tally_tile<narrow, Words>(&tally.first[at], &tally.second[at], tally);
  }
}

[[gnu::always_inline]] inline void tally_any(const Tally& tally) {
  tally.bits == 64 ? tally_blocks<1>(tally) : tally_blocks<2>(tally);
}

// The same code, compiled for CPUs that count bits faster.
#ifdef __x86_64__
[[gnu::target("avx512f,avx512vl,avx512vpopcntdq")]] void tally_on_avx512(const Tally& tally) {
  tally_any(tally);
}

[[gnu::target("avx2,popcnt")]] void tally_on_avx2(const Tally& tally) { tally_any(tally); }
#endif

void tally_pairs(const Tally& tally) {
#ifdef __x86_64__
  if (cpu_features().has_avx512() && __builtin_cpu_supports("avx512vpopcntdq")) {
    tally_on_avx512(tally);
    return;
  }
  if (cpu_features().avx2) {
    tally_on_avx2(tally);
    return;
  }
#endif
  tally_any(tally);
}

}  // namespace

PairCounts::PairCounts(std::size_t block_size, Masks masks, const BlockBits& centre)
    : bits_(8 * block_size),
      centre_(centre),
      odd_(1 + (masks == Masks::of_one_bit ? bits_ : bits_ * (bits_ + 1) / 2)) {}

void PairCounts::add(ByteView first, ByteView second) {
  tally_pairs({first, second, bits_, centre_, odd_});
  pairs_ += 8 * first.size() / bits_;
}

void PairCounts::add(const PairCounts& other) {
  std::ranges::transform(odd_, other.odd_, odd_.begin(), std::plus());
  pairs_ += other.pairs_;
}

BlockBits PairCounts::mask(std::size_t number) const {
  if (number == 0) {
    return centre_;
  }
  if (--number < bits_) {
    return centre_ ^ BlockBits::of(number, number);
  }
  std::size_t higher = 1;
  for (number -= bits_; number >= higher; ++higher) {
    number -= higher;
  }
  return centre_ ^ BlockBits::of(number, higher);
}

double PairCounts::correlation(std::size_t number) const {
  if (odd_[number] == 0 && mask(number).count() == 0) {
    return 0;
  }
  return 1 - 2 * static_cast<double>(odd_[number]) / static_cast<double>(pairs_);
}

}  // namespace counterchain::audit
