#pragma once

#include "common/cipher/cipher.hpp"

namespace counterchain {

// OCB's inner loop, for a kernel's BlockCipher to inherit too if it can do it in one pass.
class Masking {
 public:
  virtual ~Masking() = default;

  // Takes whole blocks of 16 bytes, and a state of two. The first of those and a block of `masks`
  // are added to each block before and after the cipher. The plaintext is added to the second.
  virtual void run_masked(Direction direction, const Span& span, ByteView masks) = 0;
};

}  // namespace counterchain
