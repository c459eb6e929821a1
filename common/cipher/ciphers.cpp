#include "common/cipher/aes/aes.hpp"
#include "common/cipher/cipher.hpp"
#include "common/cipher/des/des.hpp"
#include "common/cipher/serpent/serpent.hpp"
#include "common/cipher/speck/speck.hpp"

namespace counterchain {

const std::vector<Cipher>& ciphers() {
  static const std::vector<Cipher> table{
      aes_128(),     //
      aes_192(),     //
      aes_256(),     //
      des(),         //
      double_des(),  //
      triple_des(),  //
      serpent(),     //
      speck(),       //
      speck_5r(),    //
  };
  return table;
}

}  // namespace counterchain
