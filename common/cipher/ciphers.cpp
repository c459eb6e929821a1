#include "common/base/table.hpp"
#include "common/cipher/cipher.hpp"

namespace counterchain {

const std::vector<Cipher>& ciphers() {
  // Never freed, since a job may still be running when its program exits.
  static const auto& table = *new std::vector<Cipher>{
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

}  // namespace counterchain
