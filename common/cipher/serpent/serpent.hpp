#pragma once

#include "common/cipher/cipher.hpp"

namespace counterchain {

Cipher serpent();

}  // namespace counterchain
