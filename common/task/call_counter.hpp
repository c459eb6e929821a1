#pragma once

#include <utility>

#include "common/crypto/cipher/block_cipher.hpp"

namespace counterchain {

// Stands in for any cipher under a mode's real code.
class CallCounter final : public BlockCipher {
 public:
  using BlockCipher::BlockCipher;

  void encrypt_blocks(ByteView in, MutableBytes /*out*/) override {
    calls_ += in.size() / block_size();
  }
  void decrypt_blocks(ByteView in, MutableBytes out) override { encrypt_blocks(in, out); }

  std::uint64_t take() { return std::exchange(calls_, 0); }

 private:
  std::uint64_t calls_ = 0;
};

}  // namespace counterchain
