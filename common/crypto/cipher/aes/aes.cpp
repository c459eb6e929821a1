#include "common/base/gcrypt.hpp"
#include "common/crypto/cipher/aes/x86.hpp"
#include "common/crypto/cipher/gcrypt_cipher.hpp"
#include "common/crypto/cipher/lanes.hpp"
#include "common/crypto/cipher/scalar.hpp"

namespace counterchain {

Kernel reduced_aes_scalar(unsigned rounds);

namespace {

std::vector<Kernel> own_kernels([[maybe_unused]] std::optional<unsigned> rounds) {
#ifdef __x86_64__
  return aes::x86_kernels(rounds);
#else
  return {};
#endif
}

std::vector<Kernel> kernels(int algorithm) {
  std::vector<Kernel> all = own_kernels({});
  // libgcrypt turns to tables on a CPU without AES instructions, so it promises no constant time.
  const KeyPerBlock key_per_block = gcrypt_key_per_block(algorithm);
  all.push_back({"libgcrypt", false, std::bind_front(make_gcrypt_bulk, algorithm), key_per_block});
  all.push_back(
      scalar_kernel_from(false, std::bind_front(make_gcrypt_scalar, algorithm), key_per_block));
  if (algorithm != GCRY_CIPHER_AES256) {
    for (Kernel& kernel : all) {
      kernel.key_per_block = nullptr;
    }
  }
  return all;
}

std::vector<Kernel> reduced_kernels(unsigned rounds) {
  return followed_by(own_kernels(rounds), reduced_aes_scalar(rounds));
}

// The known answers are those of FIPS 197, appendix C.
Cipher aes_of(std::string_view name, unsigned key_size, int algorithm, std::string_view answer) {
  constexpr std::string_view key =
      "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f";
  return {
      .name = name,
      .block_size = 16,
      .key_size = key_size,
      .weakness = {},
      .gcrypt_algorithm = algorithm,
      .known_answer = {key.substr(0, 2UL * key_size), "00112233445566778899aabbccddeeff", answer},
      .kernels = kernels(algorithm),
      .variants = {.keys = {{8 * key_size, key_size / 4 + 6}}, .kernels = reduced_kernels}};
}

}  // namespace

Cipher aes_128() {
  return aes_of("aes-128", 16, GCRY_CIPHER_AES128, "69c4e0d86a7b0430d8cdb78070b4c55a");
}
Cipher aes_192() {
  return aes_of("aes-192", 24, GCRY_CIPHER_AES192, "dda97ca4864cdfe06eaf70a0ec0d7191");
}
Cipher aes_256() {
  return aes_of("aes-256", 32, GCRY_CIPHER_AES256, "8ea2b7ca516745bfeafc49904b496089");
}

}  // namespace counterchain
