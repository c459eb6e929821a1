#pragma once

#include "common/cipher/cipher.hpp"

namespace counterchain {

Cipher des();

}  // namespace counterchain
