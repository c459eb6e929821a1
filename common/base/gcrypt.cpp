#include "common/base/gcrypt.hpp"

#include "common/base/error.hpp"
#include "common/base/fork_gate.hpp"

namespace counterchain {

void require_gcrypt() {
  static const bool started = [] {
    if (gcry_control(GCRYCTL_INITIALIZATION_FINISHED_P) == 0) {
      if (gcry_check_version("1.10.0") == nullptr) {
        return false;
      }
      gcry_control(GCRYCTL_DISABLE_SECMEM, 0);
      gcry_control(GCRYCTL_INITIALIZATION_FINISHED, 0);
    }
    return true;
  }();
  if (!started) {
    throw Error(Failure::usage, "libgcrypt 1.10 or later is needed");
  }
}

void check_gcrypt(gcry_error_t status) {
  if (status != 0) {
    const bool fips = gcry_fips_mode_active();
    throw Error(
        Failure::usage,
        std::string(fips ? "libgcrypt is in FIPS mode, and refused: " : "libgcrypt refused: ") +
            gcry_strerror(status),
        fips ? "counterchain uses algorithms that FIPS 140 does not approve, so it needs a "
               "host where that mode is off"
             : "");
  }
}

GcryptHandle::GcryptHandle(int algorithm, int mode, ByteView key)
    : handle_(nullptr, [](gcry_cipher_hd_t handle) {
        const ForkGate gate(ForkGate::Kind::inner);
        gcry_cipher_close(handle);
      }) {
  require_gcrypt();
  gcry_cipher_hd_t opened = nullptr;
  {
    const ForkGate gate(ForkGate::Kind::inner);
    check_gcrypt(gcry_cipher_open(&opened, algorithm, mode, 0));
  }
  handle_.reset(opened);
  check_gcrypt(gcry_cipher_ctl(opened, GCRYCTL_SET_ALLOW_WEAK_KEY, nullptr, 1));
  set_key(key);
}

void GcryptHandle::set_key(ByteView key) const {
  const gcry_error_t status = gcry_cipher_setkey(get(), key.data(), key.size());
  if (gcry_err_code(status) != GPG_ERR_WEAK_KEY) {
    check_gcrypt(status);
  }
}

void GcryptHandle::encrypt(ByteView in, MutableBytes out) const {
  check_gcrypt(gcry_cipher_encrypt(get(), out.data(), out.size(), in.data(), in.size()));
}

void GcryptHandle::decrypt(ByteView in, MutableBytes out) const {
  check_gcrypt(gcry_cipher_decrypt(get(), out.data(), out.size(), in.data(), in.size()));
}

}  // namespace counterchain
