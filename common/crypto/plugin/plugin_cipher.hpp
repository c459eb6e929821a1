#pragma once

#include "common/crypto/cipher/cipher.hpp"
#include "common/crypto/plugin/plugin.h"

namespace counterchain {

// Throws if a field is outside its limits. Both arguments must last as long as the program.
Cipher cipher_from(const struct counterchain_cipher& plugin, std::string_view version);

// Adds a cipher that has a plug-in's name and sizes and none of its code, so that its saved runs
// can be read. It does nothing if there is a cipher of that name.
void add_stand_in(const std::string& name, unsigned block_bytes, unsigned key_bytes,
                  unsigned rounds);

}  // namespace counterchain
