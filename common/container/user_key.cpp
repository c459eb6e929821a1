#include "common/container/user_key.hpp"

#include "common/base/hash.hpp"

namespace counterchain {

Secret UserKey::wrapping_key() const {
  return hkdf_sha256(seed_.view(), {}, bytes_of("counterchain/1 key slot"), 32);
}

Secret UserKey::x25519_secret() const {
  return hkdf_sha256(seed_.view(), {}, bytes_of("counterchain/1 x25519"), 32);
}

PublicKey UserKey::public_key() const { return public_key_of(x25519_secret().view()); }

Bytes fingerprint_of(const PublicKey& key) {
  const Digest digest = sha256({key});
  return {digest.begin(), digest.begin() + 8};
}

}  // namespace counterchain
