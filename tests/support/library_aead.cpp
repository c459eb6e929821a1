#include "tests/support/library_aead.hpp"

#include <array>
#include <map>

#include "common/base/gcrypt.hpp"

namespace counterchain::test {

Bytes library_message(const Scheme& scheme, ByteView key, ByteView iv, ByteView associated_data,
                      ByteView plaintext) {
  constexpr std::size_t tag_size = 16;
  const std::map<std::string_view, int> numbers{
      {"ccm", GCRY_CIPHER_MODE_CCM}, {"gcm", GCRY_CIPHER_MODE_GCM}, {"ocb", GCRY_CIPHER_MODE_OCB}};
  const int mode = numbers.at(scheme.mode().name);
  const GcryptHandle handle(scheme.cipher().gcrypt_algorithm, mode, key);
  check_gcrypt(gcry_cipher_setiv(handle.get(), iv.data(), iv.size()));
  if (mode == GCRY_CIPHER_MODE_CCM) {
    std::array<std::uint64_t, 3> sizes{plaintext.size(), associated_data.size(), tag_size};
    check_gcrypt(
        gcry_cipher_ctl(handle.get(), GCRYCTL_SET_CCM_LENGTHS, sizes.data(), sizeof sizes));
  }
  check_gcrypt(
      gcry_cipher_authenticate(handle.get(), associated_data.data(), associated_data.size()));
  Bytes message = copy_of(plaintext);
  message.resize(plaintext.size() + tag_size);
  check_gcrypt(gcry_cipher_final(handle.get()));
  check_gcrypt(gcry_cipher_encrypt(handle.get(), message.data(), plaintext.size(), nullptr, 0));
  check_gcrypt(gcry_cipher_gettag(handle.get(), &message[plaintext.size()], tag_size));
  return message;
}

}  // namespace counterchain::test
