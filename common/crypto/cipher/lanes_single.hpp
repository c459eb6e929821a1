#pragma once

#include "common/crypto/cipher/scalar.hpp"

namespace counterchain {

// A 16-byte block as two little-endian words, which pass between functions in registers.
struct Block128 {
  static constexpr std::size_t size = 16;

  static Block128 load(const std::uint8_t* from) { return {load_le64(from), load_le64(from + 8)}; }
  void store(std::uint8_t* to) const {
    store_le64(low, to);
    store_le64(high, to + 8);
  }
  Block128 operator^(Block128 other) const { return {low ^ other.low, high ^ other.high}; }

  std::uint64_t low;
  std::uint64_t high;
};

// A kernel that takes one block at a time, and the serial part of a kernel with lanes. `Keyed` is
// made from a key and any parameters, and its `encrypt` and `decrypt` map a Block128 to another.
template <typename Keyed>
class SingleLaneCipher : public BlockCipher {
  static_assert(std::is_trivially_destructible_v<Keyed>, "it is wiped as plain bytes");

 public:
  explicit SingleLaneCipher(ByteView key, auto... parameters)
      : BlockCipher(Block128::size), keyed_(key, parameters...) {}
  ~SingleLaneCipher() override { wipe(&keyed_, sizeof keyed_); }

  void encrypt_blocks(ByteView in, MutableBytes out) override {
    map_blocks(in, out, [&](Block128 block) { return keyed_.encrypt(block); });
  }

  void decrypt_blocks(ByteView in, MutableBytes out) override {
    map_blocks(in, out, [&](Block128 block) { return keyed_.decrypt(block); });
  }

  void cbc_encrypt(std::span<const Span> chains) override {
    for (const Span& chain : chains) {
      run_chain(chain, [&](Block128& state, Block128 block) {
        return state = keyed_.encrypt(state ^ block);
      });
    }
  }

  void cfb_encrypt(const Span& span) override {
    BlockCipher::cfb_encrypt(run_chain(span, [&](Block128& state, Block128 block) {
      return state = keyed_.encrypt(state) ^ block;
    }));
  }

  void ofb_xor(const Span& span) override {
    BlockCipher::ofb_xor(run_chain(span, [&](Block128& state, Block128 block) {
      state = keyed_.encrypt(state);
      return state ^ block;
    }));
  }

 protected:
  const Keyed& keyed() const { return keyed_; }

 private:
  template <typename Map>
  static void map_blocks(ByteView in, MutableBytes out, Map map) {
    for (std::size_t at = 0; at + Block128::size <= in.size(); at += Block128::size) {
      map(Block128::load(&in[at])).store(&out[at]);
    }
  }

  // Returns what is left after the whole blocks.
  template <typename Step>
  static Span run_chain(const Span& span, Step step) {
    Block128 state = Block128::load(span.state.data());
    map_blocks(span.in, span.out, [&](Block128 block) { return step(state, block); });
    state.store(span.state.data());
    const std::size_t left = span.in.size() % Block128::size;
    return {span.in.last(left), span.out.last(left), span.state};
  }

  Keyed keyed_;
};

}  // namespace counterchain
