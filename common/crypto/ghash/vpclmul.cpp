#include "common/crypto/cipher/aes/polyval.hpp"
#include "common/crypto/cipher/aes/ymm.hpp"
#include "common/crypto/ghash/routines.hpp"

namespace counterchain {

void ghash_vpclmul(Ghash hash, const std::uint8_t* in, std::size_t blocks) {
  polyval::add_to<aes::Ymm>(hash, in, blocks);
}

}  // namespace counterchain
