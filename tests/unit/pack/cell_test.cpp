#include "common/format/pack/cell.hpp"

#include <gtest/gtest.h>

#include "common/base/gcrypt.hpp"
#include "tests/support/data.hpp"

namespace counterchain::test {
namespace {

// As docs/format.md defines it, by libgcrypt alone.
Bytes fingerprint_by_library(ByteView keys, ByteView content) {
  const GcryptHandle gcm(GCRY_CIPHER_AES256, GCRY_CIPHER_MODE_GCM, keys.first(32));
  const Bytes nonce(12);
  Bytes gmac(16);
  check_gcrypt(gcry_cipher_setiv(gcm.get(), nonce.data(), nonce.size()));
  check_gcrypt(gcry_cipher_authenticate(gcm.get(), content.data(), content.size()));
  check_gcrypt(gcry_cipher_gettag(gcm.get(), gmac.data(), gmac.size()));
  Bytes k2 = copy_of(keys.last(32));
  // With that flag, the first is the key.
  const std::array<gcry_buffer_t, 2> parts{
      {{.len = k2.size(), .data = k2.data()}, {.len = gmac.size(), .data = gmac.data()}}};
  Bytes hmac(32);
  check_gcrypt(
      gcry_md_hash_buffers(GCRY_MD_SHA256, GCRY_MD_FLAG_HMAC, hmac.data(), parts.data(), 2));
  hmac.resize(16);
  return hmac;
}

TEST(CellFingerprint, IsTheHmacOfAGmacAtAnySizeAndAlignment) {
  const Bytes data = seeded_bytes(max_cell_size + 64, 1);
  std::vector<std::size_t> sizes{least_cell_size - 1, least_cell_size, max_cell_size};
  for (std::size_t size = 1; size < 1100; ++size) {
    sizes.push_back(size);
  }
  for (const std::size_t size : sizes) {
    const Bytes keys = seeded_bytes(print_keys_size, size);
    const ByteView content = ByteView(data).subspan(size % 61, size);
    ASSERT_EQ(copy_of(print_of(keys, content)), fingerprint_by_library(keys, content)) << size;
  }
}

}  // namespace
}  // namespace counterchain::test
