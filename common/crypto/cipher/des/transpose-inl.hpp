// Highway includes this once for each instruction set, so it has no guard.

#include <hwy/highway.h>

#include <utility>

HWY_BEFORE_NAMESPACE();
namespace counterchain::des_family::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Within each 16 bytes, the eight vectors hold 128 bytes. This rotates their 7-bit index left.
template <std::size_t Turns, typename D>
HWY_INLINE void rotate_index(D d, hn::Vec<D> (&vectors)[8]) {
  for (std::size_t turn = 0; turn < Turns; ++turn) {
    hn::Vec<D> zipped[8];
    for (std::size_t i = 0; i < 4; ++i) {
      zipped[2 * i] = hn::InterleaveLower(d, vectors[i], vectors[i + 4]);
      zipped[2 * i + 1] = hn::InterleaveUpper(d, vectors[i], vectors[i + 4]);
    }
    for (std::size_t i = 0; i < 8; ++i) {
      vectors[i] = zipped[i];
    }
  }
}

// Takes whole blocks, and leaves byte i of every block in vector i.
template <typename D>
HWY_INLINE void split_blocks(D d, hn::Vec<D> (&vectors)[8]) {
  rotate_index<4>(d, vectors);
}

template <typename D>
HWY_INLINE void join_blocks(D d, hn::Vec<D> (&vectors)[8]) {
  rotate_index<3>(d, vectors);
}

// Shifts pairs of bytes, since x86 cannot shift single ones. Callers mask what crosses over.
template <int Bits, typename D>
HWY_INLINE hn::Vec<D> shift_pairs_right(D d, hn::Vec<D> bytes) {
  return hn::BitCast(d, hn::ShiftRight<Bits>(hn::BitCast(hn::RepartitionToWide<D>(), bytes)));
}

template <int Distance, typename D>
HWY_INLINE void swap_bits(D d, hn::Vec<D> (&vectors)[8], std::uint8_t mask) {
  for (std::size_t i = 0; i < 8; ++i) {
    if ((i & Distance) == 0) {
      const auto change =
          (shift_pairs_right<Distance>(d, vectors[i]) ^ vectors[i + Distance]) & hn::Set(d, mask);
      const auto pairs = hn::BitCast(hn::RepartitionToWide<D>(), change);
      vectors[i + Distance] ^= change;
      vectors[i] ^= hn::BitCast(d, hn::ShiftLeft<Distance>(pairs));
    }
  }
}

// In every byte, bit i of vector j changes places with bit j of vector i.
template <typename D>
HWY_INLINE void transpose_bits(D d, hn::Vec<D> (&vectors)[8]) {
  swap_bits<1>(d, vectors, 0x55);
  swap_bits<2>(d, vectors, 0x33);
  swap_bits<4>(d, vectors, 0x0f);
}

}  // namespace counterchain::des_family::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
