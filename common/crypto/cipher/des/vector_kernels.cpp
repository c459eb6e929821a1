#include "common/crypto/cipher/des/engines.hpp"
#include "common/crypto/cipher/lanes.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/crypto/cipher/des/vector_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if COUNTERCHAIN_TARGET_HAS_LANES
#include "common/crypto/cipher/des/transpose-inl.hpp"

#include "common/crypto/cipher/des/bitsliced-inl.hpp"
#include "common/crypto/cipher/des/shuffled-inl.hpp"

namespace counterchain::des_family::HWY_NAMESPACE {

Kernel kernel() {
  // Not constant-time, because a few blocks or chains go through tables.
  return {.constant_time = false,
          .make = std::bind_front(make_vector_cipher,
                                  VectorEngines{sliced_bytes, run_bitsliced, run_shuffled})};
}

}  // namespace counterchain::des_family::HWY_NAMESPACE
#endif

#if HWY_ONCE
namespace counterchain::des_family {

std::vector<Kernel> vector_kernels() { return COUNTERCHAIN_LANE_KERNELS(kernel); }

}  // namespace counterchain::des_family
#endif
