#include "common/mode/mode.hpp"

namespace counterchain {

const std::vector<Mode>& modes() {
  static const std::vector<Mode> table{
      cc_mode(),              //
      ecb_mode(),             //
      cbc_mode(),             //
      cfb_mode(),             //
      ofb_mode(),             //
      ctr_mode(),             //
      ctr_triangular_mode(),  //
      ccm_mode(),             //
      gcm_mode(),             //
  };
  return table;
}

Sizes one_block_state(const Cipher& cipher) {
  const std::size_t block = cipher.block_size;
  return {.least_iv = block, .most_iv = block, .sealed_iv = block, .state = block};
}

void skip_to_last_block(MutableBytes state, std::uint64_t /*size*/, ByteView last_block) {
  copy_bytes(last_block, state);
}

}  // namespace counterchain
