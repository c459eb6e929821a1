#include "common/cipher/des/des.hpp"

#include "common/base/gcrypt.hpp"
#include "common/cipher/gcrypt_cipher.hpp"

namespace counterchain {

Cipher des() {
  return {
      .name = "des",
      .block_size = 8,
      .key_size = 8,
      .weakness = "its 56-bit key falls to a brute-force search",
      .known_answer = {"8001010101010101", "0000000000000000", "95a8d72813daa94d"},
      .kernels = {{scalar_kernel, false, std::bind_front(make_gcrypt_scalar, GCRY_CIPHER_DES)}}};
}

}  // namespace counterchain
