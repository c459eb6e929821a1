#pragma once

#include "common/crypto/mode/scheme.hpp"

namespace counterchain::test {

// libgcrypt's own `ccm`, `gcm` or `ocb` message.
Bytes library_message(const Scheme& scheme, ByteView key, ByteView iv, ByteView associated_data,
                      ByteView plaintext);

}  // namespace counterchain::test
