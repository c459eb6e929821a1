#include "common/segment/gmac/gmac.hpp"

#include <numeric>

#include "common/base/cpu.hpp"
#include "common/base/error.hpp"
#include "common/base/gcrypt.hpp"
#include "common/base/secret.hpp"
#include "common/cipher/cipher.hpp"
#include "common/segment/gmac/ghash_vpclmul.hpp"

namespace counterchain {
namespace {

using Gmac = Tag (*)(ByteView key, ByteView message);

void encrypt_in_place(ByteView key, MutableBytes blocks) {
  GcryptHandle(GCRY_CIPHER_AES256, GCRY_CIPHER_MODE_ECB, key).encrypt(blocks, blocks);
}

Tag library_gmac(ByteView key, ByteView message) {
  const GcryptHandle gcm(GCRY_CIPHER_AES256, GCRY_CIPHER_MODE_GCM, key);
  const std::array<std::uint8_t, 12> nonce{};
  Tag tag{};
  check_gcrypt(gcry_cipher_setiv(gcm.get(), nonce.data(), nonce.size()));
  check_gcrypt(gcry_cipher_authenticate(gcm.get(), message.data(), message.size()));
  check_gcrypt(gcry_cipher_gettag(gcm.get(), tag.data(), tag.size()));
  return tag;
}

#ifdef __x86_64__
// SP 800-38D, section 7.1, with the message as associated data and no plaintext.
Tag vpclmul_gmac(ByteView key, ByteView message) {
  constexpr std::size_t block = 16;
  const Secret derived = hash_key_and_mask(key);
  const std::uint8_t* hash_key = derived.view().data();

  const std::size_t tail = message.size() % block;
  std::array<std::uint8_t, 2 * block> tail_and_lengths{};
  copy_bytes(message.last(tail), tail_and_lengths);
  store_be64(8 * message.size(), &tail_and_lengths[block]);
  const ByteView ending = ByteView(tail_and_lengths).subspan(tail == 0 ? block : 0);

  Tag tag{};
  for (const ByteView part : {message, ending}) {
    ghash_vpclmul(hash_key, part.data(), part.size() / block, tag.data());
  }
  xor_bytes(tag, derived.view().last(block), tag);
  return tag;
}

Gmac self_tested(Gmac gmac) {
  // Two batches, then single blocks, then part of one.
  std::array<std::uint8_t, 1111> sample{};
  std::iota(sample.begin(), sample.end(), 0);
  const ByteView key = ByteView(sample).first(32);
  if (gmac(key, sample) != library_gmac(key, sample)) {
    throw Error(Failure::workers, "the GMAC kernel failed its self-test",
                "this CPU or build computes wrongly; use --kernel scalar");
  }
  return gmac;
}
#endif

Gmac select_gmac(std::string_view kernel) {
  if (kernel != scalar_kernel) {
#ifdef __x86_64__
    const CpuFeatures& cpu = cpu_features();
    if (cpu.vpclmul && cpu.pclmul && cpu.avx2) {
      static const Gmac fastest = self_tested(vpclmul_gmac);
      return fastest;
    }
#endif
  }
  return library_gmac;
}

}  // namespace

// They are counter blocks 0 and 1, encrypted.
Secret hash_key_and_mask(ByteView key) {
  Secret derived(2 * sizeof(Tag));
  derived.writable().back() = 1;
  encrypt_in_place(key, derived.writable());
  return derived;
}

Tag encrypted_gmac(ByteView k1, ByteView k2, ByteView message, std::string_view kernel) {
  Tag tag = select_gmac(kernel)(k1, message);
  encrypt_in_place(k2, tag);
  return tag;
}

}  // namespace counterchain
