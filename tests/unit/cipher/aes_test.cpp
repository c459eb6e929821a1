#include "common/cipher/aes/aes.hpp"

#include <gtest/gtest.h>

#include "common/base/error.hpp"

namespace counterchain {
namespace {

TEST(Aes, FallsBackToTheLibrarysModesBeforeScalarCode) {
  const std::vector<Kernel> kernels = aes_256().kernels;
  ASSERT_GE(kernels.size(), 2);
  EXPECT_EQ(kernels[kernels.size() - 2].name, "libgcrypt");
}

TEST(Aes, OnlyTheLongestKeySizeTakesBlockKeys) {
  EXPECT_FALSE(aes_128().kernels.front().key_per_block);
  EXPECT_FALSE(aes_192().kernels.front().key_per_block);
  EXPECT_TRUE(aes_256().kernels.front().key_per_block);
}

TEST(Aes, EveryKernelRefusesAKeyOfNoAesSize) {
  for (const Kernel& kernel : aes_256().kernels) {
    for (const std::size_t size : {0, 15, 20, 33, 256}) {
      Bytes block(16);
      EXPECT_THROW(kernel.make(Bytes(size))->encrypt_blocks(block, block), Error)
          << kernel.name << ", " << size << " bytes";
    }
  }
}

}  // namespace
}  // namespace counterchain
