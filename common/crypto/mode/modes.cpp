#include "common/base/table.hpp"
#include "common/crypto/cipher/registry.hpp"
#include "common/crypto/mode/mode.hpp"

namespace counterchain {

static Registry<Mode>& mode_registry() {
  // Never freed, since a job may still be running when its program exits.
  static auto& table = *new Registry<Mode>{
      COUNTERCHAIN_ROW(Mode, cc_mode),              //
      COUNTERCHAIN_ROW(Mode, ecb_mode),             //
      COUNTERCHAIN_ROW(Mode, cbc_mode),             //
      COUNTERCHAIN_ROW(Mode, cfb_mode),             //
      COUNTERCHAIN_ROW(Mode, ofb_mode),             //
      COUNTERCHAIN_ROW(Mode, ctr_mode),             //
      COUNTERCHAIN_ROW(Mode, ctr_triangular_mode),  //
      COUNTERCHAIN_ROW(Mode, ccm_mode),             //
      COUNTERCHAIN_ROW(Mode, gcm_mode),             //
      COUNTERCHAIN_ROW(Mode, ocb_mode),             //
  };
  return table;
}

const std::vector<Mode>& modes() { return mode_registry().rows(); }
void add_mode(const Mode& mode) { mode_registry().add(mode); }

bool has_wide_block(const Cipher& cipher) { return cipher.block_size == max_block_size; }

Sizes one_block_state(const Cipher& cipher) {
  const std::size_t block = cipher.block_size;
  return {.least_iv = block, .most_iv = block, .sealed_iv = block, .state = block};
}

void skip_to_last_block(MutableBytes state, std::uint64_t /*size*/, ByteView last_block) {
  copy_bytes(last_block, state);
}

}  // namespace counterchain
