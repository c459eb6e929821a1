#include <optional>

#include "common/crypto/cipher/des/engines.hpp"
#include "common/crypto/cipher/des/nibbles.hpp"

namespace counterchain::des_family {
namespace {

// Below these, tables beat a vector engine whose other lanes are idle.
constexpr std::size_t min_sliced_blocks = 28;
constexpr std::size_t min_shuffled_chains = 5;

// Chains are copied through this many rows at a time. Then it does not matter that they may be a
// multiple of the page size apart, where they would evict each other from the cache.
constexpr std::size_t staged_rows = 64;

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
  VectorCipher(const VectorEngines& engines, ByteView key)
      : BlockCipher(block_bytes),
        engines_(engines),
        schedule_(schedule_keys(key)),
        table_keys_(schedule_, table_key) {}

  void encrypt_blocks(ByteView in, MutableBytes out) override {
    process(Direction::encrypt, in, out);
  }

  void decrypt_blocks(ByteView in, MutableBytes out) override {
    process(Direction::decrypt, in, out);
  }

  void cbc_encrypt(std::span<const Span> chains) override {
    std::array<Span, chain_lanes> lanes;
    std::size_t busy = 0;
    while (true) {
      for (; busy < chain_lanes && !chains.empty(); chains = chains.subspan(1)) {
        lanes[busy] = chains.front();
        busy += lanes[busy].in.empty() ? 0 : 1;
      }
      if (busy == 0) {
        return;
      }
      const std::span running(lanes.data(), busy);
      advance(running);
      busy -= std::ranges::remove_if(running, &ByteView::empty, &Span::in).size();
    }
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
    BlockCipher::ctr_xor({span.in.subspan(done), span.out.subspan(done), span.state});
  }

  void cfb_encrypt(const Span& span) override { xor_with_chain(span, /*feed_plaintext=*/true); }
  void ofb_xor(const Span& span) override { xor_with_chain(span, /*feed_plaintext=*/false); }

 private:
  void process(Direction direction, ByteView in, MutableBytes out) {
    const std::size_t step = engines_.sliced_bytes;
    for (; in.size() >= step; in = in.subspan(step), out = out.subspan(step)) {
      engines_.bitsliced(sliced_keys(direction), in.data(), nullptr, out.data());
    }
    if (in.size() < min_sliced_blocks * block_bytes) {
      blocks_by_table(table_keys_.in_order(direction), in, out);
      return;
    }
    alignas(64) Batch padded;
    std::fill(std::ranges::copy(in, padded.begin()).out, padded.begin() + step, 0);
    engines_.bitsliced(sliced_keys(direction), padded.data(), nullptr, padded.data());
    copy_bytes(ByteView(padded).first(in.size()), out);
  }

  // Encrypts the same number of blocks of each chain, and cuts them off its span.
  void advance(std::span<Span> chains) {
    std::size_t blocks = staged_rows;
    for (const Span& chain : chains) {
      blocks = std::min(blocks, chain.in.size() / block_bytes);
    }
    alignas(64) std::array<Row, 1 + staged_rows> storage;
    const std::span rows(storage.data(), 1 + blocks);
    const bool shuffled = chains.size() >= min_shuffled_chains;
    if (shuffled && chains.size() < chain_lanes) {
      std::ranges::fill(rows, Row{});
    }
    for (std::size_t lane = 0; lane < chains.size(); ++lane) {
      const std::uint8_t* in = chains[lane].in.data();
      rows[0][lane] = load_le64(chains[lane].state.data());
      for (std::size_t block = 0; block < blocks; ++block) {
        rows[1 + block][lane] = load_le64(in + block * block_bytes);
      }
    }
    if (shuffled) {
      engines_.shuffled(shuffled_keys(), rows);
    } else {
      rows_by_table(table_keys_.in_order(Direction::encrypt), rows, chains.size());
    }
    for (std::size_t lane = 0; lane < chains.size(); ++lane) {
      Span& chain = chains[lane];
      std::uint8_t* out = chain.out.data();
      for (std::size_t block = 0; block < blocks; ++block) {
        store_le64(rows[1 + block][lane], out + block * block_bytes);
      }
      store_le64(rows[blocks][lane], chain.state.data());
      chain.in = chain.in.subspan(blocks * block_bytes);
      chain.out = chain.out.subspan(blocks * block_bytes);
    }
  }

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
  }

  // The vector engines' keys are large, and a message seldom needs both kinds.
  KeyOrder<SlicedKey> sliced_keys(Direction direction) {
    if (!sliced_keys_) {
      sliced_keys_.emplace(schedule_, sliced_key);
    }
    return sliced_keys_->in_order(direction);
  }

  KeyOrder<ShuffledKey> shuffled_keys() {
    if (!shuffled_keys_) {
      shuffled_keys_.emplace(schedule_, shuffled_key);
    }
    return shuffled_keys_->in_order(Direction::encrypt);
  }

  VectorEngines engines_;
  RoundKeys<std::uint64_t> schedule_;
  RoundKeys<TableKey> table_keys_;
  std::optional<RoundKeys<SlicedKey>> sliced_keys_;
  std::optional<RoundKeys<ShuffledKey>> shuffled_keys_;
};

}  // namespace

std::unique_ptr<BlockCipher> make_vector_cipher(const VectorEngines& engines, ByteView key) {
  return std::make_unique<VectorCipher>(engines, key);
}

}  // namespace counterchain::des_family
