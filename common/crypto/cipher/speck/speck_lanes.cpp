#include "common/crypto/cipher/lanes_tuning.hpp"

#include "common/crypto/cipher/speck/keyed.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/crypto/cipher/speck/speck_lanes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "common/crypto/cipher/lanes_cipher.hpp"

#if COUNTERCHAIN_TARGET_HAS_LANES
HWY_BEFORE_NAMESPACE();
namespace counterchain::HWY_NAMESPACE {
namespace {

// Turns each pair of vectors of blocks into a vector of y words and one of x words, or back.
template <std::size_t Width>
HWY_INLINE void transpose(Vector (&group)[Width]) {
#pragma GCC unroll 8
  for (std::size_t i = 0; i < Width; i += 2) {
    const Vector lower = hn::InterleaveLower(as_words, group[i], group[i + 1]);
    group[i + 1] = hn::InterleaveUpper(as_words, group[i], group[i + 1]);
    group[i] = lower;
  }
}

// Only AVX-512 rotates in one instruction, but all can shuffle bytes.
template <int Bytes>
HWY_INLINE Vector rotated_right(Vector words) {
  if constexpr (HWY_TARGET == HWY_AVX3) {
    return hn::RotateRight<8 * Bytes>(words);
  } else {
    return reorder_bytes(words, std::rotr(0x0706050403020100ULL, 8 * Bytes));
  }
}

template <std::size_t Width>
HWY_INLINE void do_round(Vector (&group)[Width], std::uint64_t key) {
#pragma GCC unroll 8
  for (std::size_t i = 0; i < Width; i += 2) {
    Vector& y = group[i];
    Vector& x = group[i + 1];
    x = (rotated_right<1>(x) + y) ^ hn::Set(as_words, key);
    y = hn::RotateRight<61>(y) ^ x;
  }
}

template <std::size_t Width>
HWY_INLINE void undo_round(Vector (&group)[Width], std::uint64_t key) {
#pragma GCC unroll 8
  for (std::size_t i = 0; i < Width; i += 2) {
    Vector& y = group[i];
    Vector& x = group[i + 1];
    y = hn::RotateRight<3>(y ^ x);
    x = rotated_right<7>((x ^ hn::Set(as_words, key)) - y);
  }
}

struct SpeckLanes : KeyedSpeck {
  using KeyedSpeck::KeyedSpeck;

  template <Direction Way, std::size_t Width>
  HWY_INLINE void run_group(Vector (&group)[Width]) const {
    transpose(group);
    if constexpr (Way == Direction::encrypt) {
#pragma GCC unroll 4
      for (const std::uint64_t key : round_keys) {
        do_round(group, key);
      }
    } else {
#pragma GCC unroll 4
      for (std::size_t round = round_keys.size(); round > 0; --round) {
        undo_round(group, round_keys[round - 1]);
      }
    }
    transpose(group);
  }
};

// A 256-byte S-box for an instruction that looks up 16 bytes. Each half of it is 8 rows. Row r is
// looked up at (the low 7 bits) - 16 r, and the results are XORed.
class RowSbox {
 public:
  explicit RowSbox(const KeyedSpeck5r::Sbox& sbox) : rows_(sbox) {
    // NEON yields zero outside the row, so only the right row answers. x86 yields zero only for a
    // negative index, so the rows before it answer too, and must cancel.
    if constexpr (HWY_ARCH_X86) {
      for (std::size_t start = 0; start < sbox.size(); start += half) {
        const MutableBytes later_rows =
            MutableBytes(rows_).subspan(start + row_size, half - row_size);
        xor_bytes(later_rows, ByteView(sbox).subspan(start), later_rows);
      }
    }
  }

  template <std::size_t Width>
  HWY_INLINE void substitute_y_words(Vector (&group)[Width]) const {
#pragma GCC unroll 2
    for (std::size_t i = 0; i < Width; i += 4) {
      substitute(group[i], group[i + 2]);
      // Stops the compiler interleaving the pairs, which would spill registers.
      __asm__ volatile("");
    }
  }

 private:
  using ByteVector = hn::Vec<decltype(as_bytes)>;
  static constexpr std::uint8_t row_size = 16;
  static constexpr std::uint8_t half = 128;

  // Two vectors share each row's load, and still fit in 16 registers.
  HWY_INLINE void substitute(Vector& first, Vector& second) const {
    const ByteVector low_bits = hn::Set(as_bytes, half - 1);
    ByteVector index[2] = {hn::BitCast(as_bytes, first) & low_bits,
                           hn::BitCast(as_bytes, second) & low_bits};
    ByteVector low[2] = {hn::Zero(as_bytes), hn::Zero(as_bytes)};
    ByteVector high[2] = {low[0], low[1]};
#pragma GCC unroll 8
    for (std::size_t at = 0; at < half; at += row_size) {
      for (std::size_t i = 0; i < 2; ++i) {
        low[i] ^= hn::TableLookupBytesOr0(hn::LoadDup128(as_bytes, &rows_[at]), index[i]);
        high[i] ^= hn::TableLookupBytesOr0(hn::LoadDup128(as_bytes, &rows_[half + at]), index[i]);
        index[i] -= hn::Set(as_bytes, row_size);
      }
    }
    first = by_top_bits(first, low[0], high[0]);
    second = by_top_bits(second, low[1], high[1]);
  }

  HWY_INLINE static Vector by_top_bits(Vector words, ByteVector if_clear, ByteVector if_set) {
    const hn::ScalableTag<std::int8_t> as_signed;
    return hn::BitCast(as_words, hn::IfNegativeThenElse(hn::BitCast(as_signed, words),
                                                        hn::BitCast(as_signed, if_set),
                                                        hn::BitCast(as_signed, if_clear)));
  }

  alignas(row_size) KeyedSpeck5r::Sbox rows_;
};

#if HWY_TARGET == HWY_AVX3
// The same for VBMI, which looks up 128 bytes.
class HalvedSbox {
 public:
  explicit HalvedSbox(const KeyedSpeck5r::Sbox& sbox) : bytes_(sbox) {}

  template <std::size_t Width>
  HWY_INLINE void substitute_y_words(Vector (&group)[Width]) const {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < Width; i += 2) {
      // Two masked lookups would take half as long again on Zen 5.
      group[i].raw = _mm512_mask_blend_epi8(_mm512_movepi8_mask(group[i].raw),
                                            look_up(group[i].raw, 0), look_up(group[i].raw, 1));
    }
  }

 private:
  // The intrinsic could not be inlined into code for Highway's target.
  HWY_INLINE __m512i look_up(__m512i bytes, std::size_t half) const {
    __asm__("vpermi2b %2, %1, %0"
            : "+v"(bytes)
            : "v"(load_vector(bytes_.data(), 2 * half).raw),
              "v"(load_vector(bytes_.data(), 2 * half + 1).raw));
    return bytes;
  }

  KeyedSpeck5r::Sbox bytes_;
};
#endif

template <typename VectorSbox>
class Speck5rLanes : public KeyedSpeck5r {
 public:
  Speck5rLanes(ByteView key, unsigned rounds)
      : KeyedSpeck5r(key, rounds), forward_(sbox), inverse_(inverse_sbox) {}

  template <Direction Way, std::size_t Width>
  HWY_INLINE void run_group(Vector (&group)[Width]) const {
    transpose(group);
    if constexpr (Way == Direction::encrypt) {
#pragma GCC unroll 1
      for (const std::uint64_t key : round_keys) {
        do_round(group, key);
        forward_.substitute_y_words(group);
      }
    } else {
#pragma GCC unroll 1
      for (std::size_t round = round_keys.size(); round > 0; --round) {
        inverse_.substitute_y_words(group);
        undo_round(group, round_keys[round - 1]);
      }
    }
    transpose(group);
  }

 private:
  VectorSbox forward_;
  VectorSbox inverse_;
};

Kernel speck_kernel(unsigned rounds) {
  return {.constant_time = true, .make = maker_of<LaneCipher<SpeckLanes>>(rounds)};
}

// Building the S-box, and any block that goes alone, index memory by secrets.
Kernel speck_5r_kernel(unsigned rounds) {
  return {.constant_time = false, .make = maker_of<LaneCipher<Speck5rLanes<RowSbox>>>(rounds)};
}

#if HWY_TARGET == HWY_AVX3
Kernel speck_5r_vbmi_kernel(unsigned rounds) {
  return {.constant_time = false, .make = maker_of<LaneCipher<Speck5rLanes<HalvedSbox>>>(rounds)};
}
#endif

}  // namespace
}  // namespace counterchain::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace counterchain {

std::vector<Kernel> speck_lane_kernels(unsigned rounds) {
  return COUNTERCHAIN_LANE_KERNELS(speck_kernel, rounds);
}
std::vector<Kernel> speck_5r_lane_kernels(unsigned rounds) {
  return after_vbmi(HWY_CHOOSE_AVX3(speck_5r_vbmi_kernel), rounds,
                    COUNTERCHAIN_LANE_KERNELS(speck_5r_kernel, rounds));
}

}  // namespace counterchain
#endif
