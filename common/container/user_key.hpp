#pragma once

#include "common/base/key_text.hpp"

namespace counterchain {

// The secret in a key file, from which its public key and the keys of its slots are derived.
class UserKey {
 public:
  explicit UserKey(Secret seed) : seed_(std::move(seed)) {}

  Secret wrapping_key() const;
  Secret x25519_secret() const;
  PublicKey public_key() const;

 private:
  Secret seed_;
};

// Says which key a slot is for. It is a label, and proves nothing.
Bytes fingerprint_of(const PublicKey& key);

}  // namespace counterchain
