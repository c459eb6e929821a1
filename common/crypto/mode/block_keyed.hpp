#pragma once

#include <algorithm>

#include "common/crypto/mode/scheme.hpp"

namespace counterchain {

// A cipher that takes the next generated key for each block that it is given, so that `ecb` and
// `ctr` run on it unchanged. It advances the generator's part of a span's state, which follows the
// mode's, and must not outlive its arguments.
class BlockKeyed final : public BlockCipher {
 public:
  BlockKeyed(const Scheme& scheme, const Kernel& kernel, ByteView key, MutableBytes state)
      : BlockCipher(scheme.cipher().block_size),
        kernel_(kernel),
        generator_(*scheme.generator()),
        key_(key),
        state_(state) {}

  MutableBytes modes_state() const { return state_.first(state_.size() - generator_.state_size); }

  void encrypt_blocks(ByteView in, MutableBytes out) override {
    process(Direction::encrypt, in, out);
  }
  void decrypt_blocks(ByteView in, MutableBytes out) override {
    process(Direction::decrypt, in, out);
  }

  // Moves the state past the keys of `size` bytes.
  void skip(std::uint64_t size) {
    for (std::uint64_t done = 0; done < size; done += keys_at_once * block_size()) {
      next_keys(size - done);
    }
  }

 private:
  static constexpr std::size_t keys_at_once = 256;

  void process(Direction direction, ByteView in, MutableBytes out) {
    for (std::size_t done = 0; done < in.size(); done += keys_at_once * block_size()) {
      const ByteView keys = next_keys(in.size() - done);
      const std::size_t size = keys.size() / block_key_size * block_size();
      kernel_.key_per_block(direction, keys, in.subspan(done, size), out.subspan(done, size));
    }
  }

  ByteView next_keys(std::uint64_t bytes_left) {
    const std::size_t count = std::min(keys_at_once, divide_rounding_up(bytes_left, block_size()));
    const MutableBytes keys = keys_.writable().first(count * block_key_size);
    generator_.generate(key_, state_.last(generator_.state_size), keys);
    return keys;
  }

  const Kernel& kernel_;
  const Generator& generator_;
  ByteView key_;
  MutableBytes state_;
  Secret keys_{keys_at_once * block_key_size};
};

}  // namespace counterchain
