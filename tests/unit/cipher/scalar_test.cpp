#include "common/crypto/cipher/scalar.hpp"

#include <gtest/gtest.h>

#include <algorithm>

namespace counterchain {
namespace {

struct Rotation {
  static constexpr std::size_t block_size = 8;

  explicit Rotation(ByteView key) : count(key[0]) {}
  void encrypt(MutableBytes block) const { std::ranges::rotate(block, block.begin() + count); }
  void decrypt(MutableBytes block) const { std::ranges::rotate(block, block.end() - count); }

  std::ptrdiff_t count;
};

TEST(ScalarKernel, AppliesTheBlockFunctionsToEachBlock) {
  const auto keyed = scalar_kernel_of<Rotation>().make(Bytes{3});
  Bytes out(16);
  keyed->encrypt_blocks(bytes_of("abcdefgh12345678"), out);
  EXPECT_EQ(text_of(out), "defghabc45678123");
  keyed->decrypt_blocks(out, out);
  EXPECT_EQ(text_of(out), "abcdefgh12345678");
}

}  // namespace
}  // namespace counterchain
