#pragma once

#include <string>

#include "common/base/secret.hpp"
#include "common/cipher/cipher.hpp"

namespace counterchain {

// Sealing takes only what is plainly text. Opening takes all that sealing ever has.

Secret read_passphrase(const std::string& path, Direction direction);
Secret ask_passphrase(Direction direction);

}  // namespace counterchain
