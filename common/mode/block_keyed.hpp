#pragma once

#include "common/block_keys/generator.hpp"
#include "common/cipher/cipher.hpp"

namespace counterchain {

// A cipher that takes the next generated key for each block that it is given, so that `ecb` and
// `ctr` run on it unchanged. It advances `state`, and must not outlive its arguments.
class BlockKeyed final : public BlockCipher {
 public:
  BlockKeyed(const Cipher& cipher, const Kernel& kernel, const Generator& generator, ByteView key,
             MutableBytes state);

  void encrypt_blocks(ByteView in, MutableBytes out) override;
  void decrypt_blocks(ByteView in, MutableBytes out) override;

  // Moves the state past the keys of `size` bytes.
  void skip(std::uint64_t size);

 private:
  void process(Direction direction, ByteView in, MutableBytes out);
  ByteView next_keys(std::uint64_t bytes_left);

  const Kernel& kernel_;
  const Generator& generator_;
  ByteView key_;
  MutableBytes state_;
  Secret keys_;
};

}  // namespace counterchain
