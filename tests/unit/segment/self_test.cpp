#include <gmock/gmock.h>

#include "common/crypto/cipher/failed_kernels.hpp"
#include "common/crypto/ghash/ghash.hpp"
#include "common/format/segment/fused/fused.hpp"

namespace counterchain {
namespace {

// Other code takes the place of one that fails, so no comparison of results would show it.
TEST(SelfTest, TheKernelsOfTagsPassTheirs) {
  gcm::kernel_is_usable();
  fused::is_usable();
  EXPECT_THAT(failed_kernels(), testing::IsEmpty());
}

}  // namespace
}  // namespace counterchain
