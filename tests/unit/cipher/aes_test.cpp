#include <gtest/gtest.h>

#include "common/base/error.hpp"
#include "common/crypto/cipher/variants.hpp"

namespace counterchain {
namespace {

TEST(Aes, FallsBackToTheLibrarysModesBeforeScalarCode) {
  const std::vector<Kernel> kernels = cipher_named("aes-256").kernels;
  ASSERT_GE(kernels.size(), 2);
  EXPECT_EQ(kernels[kernels.size() - 2].name, "libgcrypt");
}

TEST(Aes, OnlyTheLongestKeySizeTakesBlockKeys) {
  EXPECT_FALSE(cipher_named("aes-128").kernels.front().key_per_block);
  EXPECT_FALSE(cipher_named("aes-192").kernels.front().key_per_block);
  EXPECT_TRUE(cipher_named("aes-256").kernels.front().key_per_block);
}

TEST(Aes, EveryKernelRefusesAKeyOfNoAesSize) {
  for (const Kernel& kernel : cipher_named("aes-256").kernels) {
    for (const std::size_t size : {0, 15, 20, 33, 256}) {
      Bytes block(16);
      EXPECT_THROW(kernel.make(Bytes(size))->encrypt_blocks(block, block), Error)
          << kernel.name << ", " << size << " bytes";
    }
  }
}

}  // namespace
}  // namespace counterchain
