#pragma once

#include "common/crypto/cipher/block_cipher.hpp"
#include "common/program/options.hpp"

namespace counterchain {

// `encrypt` or `decrypt` with --raw --image: the samples go through the scheme, and come out as a
// picture like the input.
int run_on_picture(Options options, Direction direction);

}  // namespace counterchain
