#pragma once

#include <gcrypt.h>

#include <memory>

#include "common/base/bytes.hpp"

namespace counterchain {

// Starts libgcrypt unless the host program has. Cheap after the first call.
void require_gcrypt();

void check_gcrypt(gcry_error_t status);

// A keyed libgcrypt cipher in one of libgcrypt's modes. Weak DES keys are accepted.
class GcryptHandle {
 public:
  GcryptHandle(int algorithm, int mode, ByteView key);

  gcry_cipher_hd_t get() const { return handle_.get(); }
  void set_key(ByteView key) const;
  void encrypt(ByteView in, MutableBytes out) const;
  void decrypt(ByteView in, MutableBytes out) const;

 private:
  std::unique_ptr<gcry_cipher_handle, void (*)(gcry_cipher_hd_t)> handle_;
};

}  // namespace counterchain
