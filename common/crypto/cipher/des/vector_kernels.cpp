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

Kernel kernel(unsigned rounds) {
  constexpr MakeChainEngine shuffled =
      make_chain_engine<ShuffledKey, set_shuffled_key, run_shuffled>;
  return vector_kernel({sliced_bytes, run_bitsliced, shuffled, 5}, rounds);
}

#if HWY_TARGET == HWY_AVX3
Kernel vbmi_kernel(unsigned rounds) {
  return vector_kernel({sliced_bytes, run_bitsliced, chains_by_permutes, 2}, rounds);
}
#endif

}  // namespace counterchain::des_family::HWY_NAMESPACE
#endif

#if HWY_ONCE
namespace counterchain::des_family {

std::vector<Kernel> vector_kernels(unsigned rounds) {
  return after_vbmi(HWY_CHOOSE_AVX3(vbmi_kernel), rounds,
                    COUNTERCHAIN_LANE_KERNELS(kernel, rounds));
}

}  // namespace counterchain::des_family
#endif
