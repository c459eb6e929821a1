#include "common/crypto/cipher/aes/polyval.hpp"
#include "common/crypto/cipher/aes/zmm.hpp"
#include "common/crypto/ghash/routines.hpp"

namespace counterchain {

void ghash_vpclmul512(Ghash hash, const std::uint8_t* in, std::size_t blocks) {
  polyval::add_to<aes::Zmm>(hash, in, blocks);
}

}  // namespace counterchain
