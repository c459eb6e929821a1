#pragma once

#include "common/cipher/cipher.hpp"

namespace counterchain {

Cipher speck();
Cipher speck_5r();

}  // namespace counterchain
