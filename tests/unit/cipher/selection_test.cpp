#include <gtest/gtest.h>

#include "common/base/error.hpp"
#include "common/cipher/cipher.hpp"

namespace counterchain {
namespace {

TEST(KernelSelection, EveryKernelPassesItsSelfTest) {
  for (const Cipher& cipher : ciphers()) {
    EXPECT_EQ(&select_kernel(cipher, auto_kernel), &cipher.kernels.front());
    EXPECT_EQ(cipher.kernels.back().name, scalar_kernel);
    for (const Kernel& kernel : cipher.kernels) {
      EXPECT_EQ(&select_kernel(cipher, kernel.name), &kernel);
    }
  }
}

TEST(KernelSelection, AKernelThatMissesTheKnownAnswerIsRefused) {
  Cipher wrong = ciphers().front();
  wrong.known_answer.ciphertext = wrong.known_answer.plaintext;
  EXPECT_THROW(select_kernel(wrong, auto_kernel), Error);
}

}  // namespace
}  // namespace counterchain
