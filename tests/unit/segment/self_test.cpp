#include <gmock/gmock.h>

#include "common/crypto/cipher/failed_kernels.hpp"
#include "common/crypto/mode/gcm_one_pass.hpp"
#include "common/format/segment/fused.hpp"

namespace counterchain {
namespace {

// Other code takes the place of one that fails, so no comparison of results would show it.
TEST(SelfTest, TheKernelsOfTagsPassTheirs) {
  gcm::kernel_is_usable();
  const Cipher& usual = Scheme().cipher();
  for (const Kernel& kernel : usual.kernels) {
    EXPECT_EQ(fused::is_usable(usual, kernel), kernel.one_pass) << kernel.name;
    EXPECT_EQ(gcm::has_one_pass(usual, kernel), kernel.one_pass) << kernel.name;
  }
  EXPECT_THAT(failed_kernels(), testing::IsEmpty());
}

}  // namespace
}  // namespace counterchain
