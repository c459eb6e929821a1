#include "common/segment/gmac/gmac.hpp"

#include "common/base/gcrypt.hpp"

namespace counterchain {

Tag encrypted_gmac(ByteView k1, ByteView k2, ByteView message, std::string_view /*kernel*/) {
  const GcryptHandle gcm(GCRY_CIPHER_AES256, GCRY_CIPHER_MODE_GCM, k1);
  const std::array<std::uint8_t, 12> nonce{};
  Tag tag{};
  check_gcrypt(gcry_cipher_setiv(gcm.get(), nonce.data(), nonce.size()));
  check_gcrypt(gcry_cipher_authenticate(gcm.get(), message.data(), message.size()));
  check_gcrypt(gcry_cipher_gettag(gcm.get(), tag.data(), tag.size()));
  GcryptHandle(GCRY_CIPHER_AES256, GCRY_CIPHER_MODE_ECB, k2).encrypt(tag, tag);
  return tag;
}

}  // namespace counterchain
