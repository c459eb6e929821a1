#include "common/base/table.hpp"
#include "common/crypto/cipher/cipher.hpp"
#include "common/crypto/cipher/registry.hpp"

namespace counterchain {

static Registry<Cipher>& cipher_registry() {
  // Never freed, since a job may still be running when its program exits.
  static auto& table = *new Registry<Cipher>{
      COUNTERCHAIN_ROW(Cipher, aes_128),     //
      COUNTERCHAIN_ROW(Cipher, aes_192),     //
      COUNTERCHAIN_ROW(Cipher, aes_256),     //
      COUNTERCHAIN_ROW(Cipher, des),         //
      COUNTERCHAIN_ROW(Cipher, double_des),  //
      COUNTERCHAIN_ROW(Cipher, triple_des),  //
      COUNTERCHAIN_ROW(Cipher, serpent),     //
      COUNTERCHAIN_ROW(Cipher, speck),       //
      COUNTERCHAIN_ROW(Cipher, speck_5r),    //
  };
  return table;
}

const std::vector<Cipher>& ciphers() { return cipher_registry().rows(); }
void add_cipher(Cipher cipher) { cipher_registry().add(std::move(cipher)); }

}  // namespace counterchain
