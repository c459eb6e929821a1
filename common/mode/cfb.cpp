#include "common/mode/mode.hpp"

namespace counterchain {

Mode cfb_mode() {
  return {.name = "cfb",
          .weakness = {},
          .decryption = Cut::anywhere,
          .run = run_each<&BlockCipher::cfb_encrypt, &BlockCipher::cfb_decrypt>,
          .skip = skip_to_last_block};
}

}  // namespace counterchain
