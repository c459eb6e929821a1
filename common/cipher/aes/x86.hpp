#pragma once

#include "common/cipher/cipher.hpp"

namespace counterchain::aes {

// The kernels on AES instructions that this CPU can run, the fastest first.
std::vector<Kernel> x86_kernels(bool with_block_keys);

}  // namespace counterchain::aes
