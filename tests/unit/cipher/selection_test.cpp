#include <gmock/gmock.h>

#include "common/crypto/cipher/failed_kernels.hpp"
#include "tests/support/failure.hpp"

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

// These ciphers are static, since a verdict is kept by the kernel's address.
TEST(KernelSelection, AKernelThatMissesTheKnownAnswerIsRefused) {
  static Cipher wrong = ciphers().front();
  wrong.known_answer.ciphertext = wrong.known_answer.plaintext;
  EXPECT_TRUE(
      test::fails(Failure::workers, "every kernel", [&] { select_kernel(wrong, auto_kernel); }));
}

TEST(KernelSelection, WithoutAKnownAnswerTheKernelsMustStillAgree) {
  static Cipher cipher = ciphers().front();
  cipher.known_answer = {};
  cipher.kernels.insert(cipher.kernels.begin(),
                        {.name = "other", .make = [](ByteView key) {
                           return ciphers().front().kernels.back().make(Bytes(key.size()));
                         }});
  EXPECT_EQ(&select_kernel(cipher, auto_kernel), &cipher.kernels[1]);
  warn_of_failed_kernels([](Notice /*urgency*/, const std::string& /*text*/) {});
}

TEST(KernelSelection, AutoPassesOverAKernelThatFailsAndSaysSoOnce) {
  static Cipher cipher = ciphers().front();
  cipher.kernels.insert(cipher.kernels.begin(),
                        {.name = "broken", .make = [](ByteView key) {
                           return ciphers().front().kernels.back().make(Bytes(key.size()));
                         }});
  EXPECT_EQ(&select_kernel(cipher, auto_kernel), &cipher.kernels[1]);
  EXPECT_TRUE(test::fails(Failure::workers, "self-test", [&] { select_kernel(cipher, "broken"); }));

  std::vector<std::string> said;
  const Notify notify = [&](Notice /*urgency*/, const std::string& text) { said.push_back(text); };
  warn_of_failed_kernels(notify);
  warn_of_failed_kernels(notify);
  EXPECT_THAT(said, testing::ElementsAre(testing::HasSubstr("broken of aes-128")));
}

}  // namespace
}  // namespace counterchain
