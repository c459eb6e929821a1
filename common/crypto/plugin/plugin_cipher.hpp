#pragma once

#include "common/crypto/cipher/cipher.hpp"
#include "common/crypto/plugin/plugin.h"

namespace counterchain {

// Throws if a field is outside its limits. Both arguments must last as long as the program.
Cipher cipher_from(const struct counterchain_cipher& plugin, std::string_view version);

}  // namespace counterchain
