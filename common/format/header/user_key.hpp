#pragma once

#include "common/base/hash.hpp"
#include "common/base/key_text.hpp"

namespace counterchain {

// The secret in a key file, from which its public key and the keys of its slots are derived.
class UserKey {
 public:
  explicit UserKey(Secret seed) : seed_(std::move(seed)) {}

  Secret wrapping_key() const { return derived("counterchain/1 key slot"); }
  Secret x25519_secret() const { return derived("counterchain/1 x25519"); }
  PublicKey public_key() const { return public_key_of(x25519_secret().view()); }

 private:
  Secret derived(std::string_view use) const {
    return hkdf_sha256(seed_.view(), {}, bytes_of(use), 32);
  }

  Secret seed_;
};

// Says which key a slot is for. It is a label, and proves nothing.
inline Bytes fingerprint_of(const PublicKey& key) {
  return copy_of(ByteView(sha256({key})).first(8));
}

}  // namespace counterchain
