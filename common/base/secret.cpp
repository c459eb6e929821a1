#include "common/base/secret.hpp"

#include <sodium.h>

#include "common/base/error.hpp"

namespace counterchain {

void require_sodium() {
  static const bool started = sodium_init() >= 0;
  if (!started) {
    throw Error(Failure::io, "libsodium could not start");
  }
}

void wipe(void* data, std::size_t size) {
  if (size != 0) {
    sodium_memzero(data, size);
  }
}

void fill_random(MutableBytes out) {
  require_sodium();
  if (!out.empty()) {
    randombytes_buf(out.data(), out.size());
  }
}

bool equal_in_constant_time(ByteView a, ByteView b) {
  if (a.size() != b.size()) {
    return false;
  }
  // sodium_memcmp() goes through memory for each byte, and a segment has three such blocks.
  return a.size() == crypto_verify_16_BYTES
             ? crypto_verify_16(a.data(), b.data()) == 0
             : a.empty() || sodium_memcmp(a.data(), b.data(), a.size()) == 0;
}

Secret Secret::random(std::size_t size) {
  Secret secret(size);
  fill_random(secret.writable());
  return secret;
}

Secret Secret::joined(ByteView first, ByteView second) {
  Secret secret(first.size() + second.size());
  copy_bytes(first, secret.writable());
  copy_bytes(second, secret.writable().subspan(first.size()));
  return secret;
}

}  // namespace counterchain
