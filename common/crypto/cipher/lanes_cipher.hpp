// The modes of a 16-byte cipher whose blocks travel in vector lanes. Include it after
// hwy/highway.h. Highway reads it once for each target, so it has no guard.

#include <hwy/highway.h>

#include <algorithm>
#include <array>

#include "common/crypto/cipher/lanes.hpp"
#include "common/crypto/cipher/lanes_single.hpp"
#include "common/crypto/cipher/lanes_tile.hpp"
#include "common/crypto/cipher/traces.hpp"

#if COUNTERCHAIN_TARGET_HAS_LANES
HWY_BEFORE_NAMESPACE();
namespace counterchain::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::ScalableTag<std::uint8_t> as_bytes;
inline constexpr hn::ScalableTag<std::uint64_t> as_words;
using Vector = hn::Vec<decltype(as_words)>;
inline constexpr std::size_t blocks_in_vector = sizeof(Vector) / Block128::size;

// Vectors in a group. A wide group hides the latency of a round; a narrow one is for what is left.
inline constexpr std::size_t wide = HWY_TARGET == HWY_AVX3 ? 16 : 8;
inline constexpr std::size_t narrow = 4;

HWY_INLINE Vector load_vector(const std::uint8_t* from, std::size_t index) {
  return hn::BitCast(as_words, hn::LoadU(as_bytes, from + index * sizeof(Vector)));
}

HWY_INLINE void store_vector(Vector vector, std::uint8_t* to, std::size_t index) {
  hn::StoreU(hn::BitCast(as_bytes, vector), as_bytes, to + index * sizeof(Vector));
}

HWY_INLINE Vector in_each_block(Block128 block) {
  return hn::InterleaveLower(as_words, hn::Set(as_words, block.low), hn::Set(as_words, block.high));
}

// Byte i of each word of the result is the byte of that word which byte i of `order` names.
HWY_INLINE Vector reorder_bytes(Vector words, std::uint64_t order) {
  return hn::TableLookupBytes(words, in_each_block({order, order + 0x0808080808080808}));
}

// `Keyed` is as for SingleLaneCipher, and also has `run_group<Direction>`, which works
// in place on a wide or narrow array of vectors that hold whole blocks.
template <typename Keyed>
class LaneCipher final : public SingleLaneCipher<Keyed> {
  using Serial = SingleLaneCipher<Keyed>;

 public:
  explicit LaneCipher(ByteView key, auto... parameters) : Serial(key, parameters...) {}

  void encrypt_blocks(ByteView in, MutableBytes out) override {
    if (in.size() <= Block128::size) {
      Serial::encrypt_blocks(in, out);
    } else {
      in_groups<Job::encrypt>(in, out, {});
    }
  }

  void decrypt_blocks(ByteView in, MutableBytes out) override {
    if (in.size() <= Block128::size) {
      Serial::decrypt_blocks(in, out);
    } else {
      in_groups<Job::decrypt>(in, out, {});
    }
  }

  void ctr_xor(const Span& span) override {
    const Block128 counter{load_be64(span.state.data()), load_be64(&span.state[8])};
    const std::uint64_t blocks = divide_rounding_up(span.in.size(), Block128::size);
    // The lanes do not carry from one word of a counter to the other.
    if (blocks <= 1 || counter.high + blocks < blocks) {
      Serial::ctr_xor(span);
      return;
    }
    in_groups<Job::ctr>(span.in, span.out, counter);
    store_be64(counter.high + blocks, &span.state[8]);
  }

  void cbc_encrypt(std::span<const Span> chains) override {
    constexpr std::size_t widest = std::min(wide, ChainTile::max_columns / blocks_in_vector);
    ChainTile tile(chains, widest * blocks_in_vector);
    while (tile.admit_chains() > 1) {
      if (tile.chains().size() > narrow * blocks_in_vector) {
        encrypt_tile<widest>(tile);
      } else {
        encrypt_tile<narrow>(tile);
      }
    }
    Serial::cbc_encrypt(tile.chains());
    wipe_traces();
  }

 private:
  enum class Job { encrypt, decrypt, ctr };

  template <Job Task>
  void in_groups(ByteView in, MutableBytes out, Block128 first_counter) const {
    run_groups<Task>(in, out, first_counter);
    wipe_traces();
  }

  template <Job Task>
  HWY_NOINLINE void run_groups(ByteView in, MutableBytes out, Block128 first_counter) const {
    const Vector block_numbers = hn::ShiftRight<1>(hn::Iota(as_words, 0));
    Vector counters = in_each_block(first_counter) + hn::OddEven(block_numbers, hn::Zero(as_words));
    std::size_t at = 0;
    for (; at + wide * sizeof(Vector) <= in.size(); at += wide * sizeof(Vector)) {
      run_group<Task, wide>(&in[at], &out[at], counters);
    }
    for (; at < in.size(); at += narrow * sizeof(Vector)) {
      std::array<std::uint8_t, narrow * sizeof(Vector)> padded{};
      const std::size_t size = std::min(padded.size(), in.size() - at);
      copy_bytes(in.subspan(at, size), padded);
      run_group<Task, narrow>(padded.data(), padded.data(), counters);
      copy_bytes(ByteView(padded).first(size), out.subspan(at));
    }
  }

  template <Job Task, std::size_t Width>
  HWY_INLINE void run_group(const std::uint8_t* in, std::uint8_t* out, Vector& counters) const {
    Vector group[Width];
#pragma GCC unroll 16
    for (std::size_t i = 0; i < Width; ++i) {
      if constexpr (Task == Job::ctr) {
        group[i] = reorder_bytes(counters, 0x0001020304050607);
        counters += in_each_block({0, blocks_in_vector});
      } else {
        group[i] = load_vector(in, i);
      }
    }
    constexpr Direction way = Task == Job::decrypt ? Direction::decrypt : Direction::encrypt;
    this->keyed().template run_group<way>(group);
#pragma GCC unroll 16
    for (std::size_t i = 0; i < Width; ++i) {
      store_vector(Task == Job::ctr ? group[i] ^ load_vector(in, i) : group[i], out, i);
    }
  }

  template <std::size_t Width>
  HWY_NOINLINE void encrypt_tile(ChainTile& tile) const {
    const std::size_t rows = tile.gather();
    Vector group[Width];
#pragma GCC unroll 16
    for (std::size_t i = 0; i < Width; ++i) {
      group[i] = load_vector(tile.row(0), i);
    }
    for (std::size_t row = 1; row < rows; ++row) {
#pragma GCC unroll 16
      for (std::size_t i = 0; i < Width; ++i) {
        group[i] ^= load_vector(tile.row(row), i);
      }
      this->keyed().template run_group<Direction::encrypt>(group);
#pragma GCC unroll 16
      for (std::size_t i = 0; i < Width; ++i) {
        store_vector(group[i], tile.row(row), i);
      }
    }
    tile.scatter();
  }
};

}  // namespace counterchain::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
