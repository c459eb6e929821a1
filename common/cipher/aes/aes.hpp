#pragma once

#include "common/cipher/cipher.hpp"

namespace counterchain {

Cipher aes_128();
Cipher aes_192();
Cipher aes_256();

}  // namespace counterchain
