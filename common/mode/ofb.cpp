#include "common/mode/mode.hpp"

namespace counterchain {

Mode ofb_mode() {
  return {
      .name = "ofb", .weakness = {}, .run = run_each<&BlockCipher::ofb_xor, &BlockCipher::ofb_xor>};
}

}  // namespace counterchain
