#include "common/crypto/cipher/aes/ymm.hpp"

namespace counterchain::aes {

constinit const Routines vaes_routines = routines_for<Ymm>();

}  // namespace counterchain::aes
