#pragma once

#include "common/cipher/cipher.hpp"

namespace counterchain {

Cipher des();
Cipher double_des();
Cipher triple_des();

}  // namespace counterchain
