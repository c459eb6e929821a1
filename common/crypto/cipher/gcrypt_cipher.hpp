#pragma once

#include "common/crypto/cipher/cipher.hpp"

namespace counterchain {

// libgcrypt's cipher, called for one block at a time: the `scalar` kernel.
std::unique_ptr<BlockCipher> make_gcrypt_scalar(int algorithm, ByteView key);

// libgcrypt's cipher in libgcrypt's own modes, which use whatever this CPU offers.
std::unique_ptr<BlockCipher> make_gcrypt_bulk(int algorithm, ByteView key);

// libgcrypt's cipher, keyed anew for each block.
KeyPerBlock gcrypt_key_per_block(int algorithm);

}  // namespace counterchain
