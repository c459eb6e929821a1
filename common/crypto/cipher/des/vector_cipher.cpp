#include <optional>

#include "common/crypto/cipher/des/chains.hpp"
#include "common/crypto/cipher/scalar.hpp"
#include "common/crypto/cipher/traces.hpp"

namespace counterchain::des_family {
namespace {

// Below this, tables beat slices of which most bits are idle.
constexpr std::size_t min_sliced_blocks = 28;

using Batch = std::array<std::uint8_t, batch_bytes>;

SlicedKey sliced_key(std::uint64_t round_key) {
  SlicedKey key;
  for (std::size_t bit = 0; bit < round_key_bits; ++bit) {
    key[bit] = 0 - bit_of(round_key, round_key_bits, bit);
  }
  return key;
}

class VectorCipher final : public BlockCipher {
 public:
  VectorCipher(ByteView key, const VectorEngines& engines, unsigned rounds)
      : BlockCipher(block_bytes),
        engines_(engines),
        schedule_(schedule_keys(key, rounds)),
        table_keys_(schedule_, table_key) {}
  ~VectorCipher() override { wipe_vector_registers(); }

  void encrypt_blocks(ByteView in, MutableBytes out) override {
    process(Direction::encrypt, in, out);
  }

  void decrypt_blocks(ByteView in, MutableBytes out) override {
    process(Direction::decrypt, in, out);
  }

  void cbc_encrypt(std::span<const Span> chains) override {
    in_lanes(chains, std::identity(), [&](std::span<Span> running) { lanes_.advance(running); });
  }

  void ctr_xor(const Span& span) override {
    const std::size_t step = engines_.sliced_bytes;
    std::uint64_t counter = load_be64(span.state.data());
    alignas(64) Batch counters;
    std::size_t done = 0;
    for (; done + step <= span.in.size(); done += step) {
#pragma GCC unroll 8
      for (std::size_t at = 0; at < step; at += block_bytes) {
        store_be64(counter++, &counters[at]);
      }
      engines_.bitsliced(sliced_keys(Direction::encrypt), counters.data(), &span.in[done],
                         &span.out[done]);
    }
    store_be64(counter, span.state.data());
    wipe_slices();
    BlockCipher::ctr_xor({span.in.subspan(done), span.out.subspan(done), span.state});
  }

  void cfb_encrypt(const Span& span) override { xor_with_chain(span, /*feed_plaintext=*/true); }
  void ofb_xor(const Span& span) override { xor_with_chain(span, /*feed_plaintext=*/false); }

 private:
  void process(Direction direction, ByteView in, MutableBytes out) {
    const std::size_t step = engines_.sliced_bytes;
    const bool is_sliced = in.size() >= min_sliced_blocks * block_bytes;
    for (; in.size() >= step; in = in.subspan(step), out = out.subspan(step)) {
      engines_.bitsliced(sliced_keys(direction), in.data(), nullptr, out.data());
    }
    if (in.size() < min_sliced_blocks * block_bytes) {
      blocks_by_table(table_keys_.in_order(direction), in, out);
    } else {
      alignas(64) Batch padded;
      std::fill(std::ranges::copy(in, padded.begin()).out, padded.begin() + step, 0);
      engines_.bitsliced(sliced_keys(direction), padded.data(), nullptr, padded.data());
      copy_bytes(ByteView(padded).first(in.size()), out);
    }
    if (is_sliced) {
      wipe_slices();
    }
  }

  // The last rounds' slices would give their keys away.
  static void wipe_slices() { wipe_traces<12 * kibibyte>(); }

  // OFB's key stream is the CBC encryption of zeros. CFB's is that of a zero block followed by the
  // plaintext.
  void xor_with_chain(const Span& span, bool feed_plaintext) {
    alignas(64) Batch batch;
    for (std::size_t done = 0; done < span.in.size(); done += batch_bytes) {
      const ByteView in = span.in.subspan(done, std::min(batch_bytes, span.in.size() - done));
      const MutableBytes out = span.out.subspan(done, in.size());
      const MutableBytes stream(batch.data(),
                                divide_rounding_up(in.size(), block_bytes) * block_bytes);
      const std::size_t last_block = stream.size() - block_bytes;
      std::ranges::fill(stream, 0);
      if (feed_plaintext) {
        copy_bytes(in.first(last_block), stream.subspan(block_bytes));
      }
      cbc_encrypt(std::array{Span{stream, stream, span.state}});
      xor_bytes(in, stream, out);
      if (feed_plaintext) {
        copy_bytes(out.subspan(last_block), span.state);
      }
    }
    wipe(batch.data(), std::min(batch.size(), span.in.size() + block_bytes));
  }

  // These keys are large, and not every message needs them. Inlined, it would leave one in the
  // caller's frame, which is not wiped.
  [[gnu::noinline]] KeyOrder<SlicedKey> sliced_keys(Direction direction) {
    if (!sliced_keys_) {
      sliced_keys_.emplace(schedule_, sliced_key);
    }
    return sliced_keys_->in_order(direction);
  }

  VectorEngines engines_;
  Schedule schedule_;
  RoundKeys<TableKey> table_keys_;
  std::optional<RoundKeys<SlicedKey>> sliced_keys_;
  KeyedLanes lanes_{engines_, {&schedule_}};
};

}  // namespace

Kernel vector_kernel(const VectorEngines& engines, unsigned rounds) {
  // Not constant-time, because a few blocks or chains go through tables.
  return {.constant_time = false,
          .make = maker_of<VectorCipher>(engines, rounds),
          .cbc_with_keys = std::bind_front(encrypt_keyed_chains, engines, rounds)};
}

}  // namespace counterchain::des_family
