#pragma once

#include "common/base/bytes.hpp"

namespace counterchain {

inline constexpr std::size_t max_block_size = 16;

enum class Direction { encrypt, decrypt };

// A run of blocks with its starting state, which a call leaves ready for the blocks that follow.
// `in` and `out` have one size and any alignment, may be empty, and are either the same bytes or
// disjoint.
struct Span {
  ByteView in;
  MutableBytes out;
  MutableBytes state;
};

// A keyed cipher on one kernel, for one thread at a time. It wipes its key when destroyed.
//
// A kernel must supply the two block functions. The chaining loops have defaults built on those,
// and a kernel overrides the ones that it can fuse. A span's state is one block, unless said.
class BlockCipher {
 public:
  explicit BlockCipher(std::size_t block_size) : block_size_(block_size) {}
  BlockCipher(const BlockCipher&) = delete;
  BlockCipher& operator=(const BlockCipher&) = delete;
  virtual ~BlockCipher() = default;

  std::size_t block_size() const { return block_size_; }

  // Any number of whole, independent blocks.
  virtual void encrypt_blocks(ByteView in, MutableBytes out) = 0;
  virtual void decrypt_blocks(ByteView in, MutableBytes out) = 0;

  // Whole blocks. Any number of chains of any lengths, side by side where the kernel has lanes.
  virtual void cbc_encrypt(std::span<const Span> chains);
  virtual void cbc_decrypt(const Span& chain);

  // These may end in part of a block, after which the state is unspecified.
  virtual void ctr_xor(const Span& span);
  virtual void cfb_encrypt(const Span& span);
  virtual void cfb_decrypt(const Span& span);
  virtual void ofb_xor(const Span& span);

  // OCB's inner loop. It takes whole blocks of 16 bytes, and a state of two. The first of those and
  // a block of `masks` are added to each block before and after the cipher. The plaintext is added
  // to the second.
  virtual void run_masked(Direction direction, const Span& span, ByteView masks);

 private:
  std::size_t block_size_;
};

// How much the default loops hand to a block function at once: enough to fill the widest kernel,
// and little enough to stay in the first-level cache.
inline constexpr std::size_t batch_bytes = 8 * kibibyte;

}  // namespace counterchain
