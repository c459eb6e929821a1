#include "common/format/segment/gmac/gmac.hpp"

#include <numeric>

#include "common/base/cpu.hpp"
#include "common/base/error.hpp"
#include "common/crypto/cipher/aes/x86.hpp"
#include "common/crypto/cipher/failed_kernels.hpp"
#include "common/crypto/cipher/traces.hpp"
#include "common/crypto/ghash/ghash.hpp"

namespace counterchain {

namespace {

Tag library_secret_gmac(ByteView k1, ByteView message) {
  const GcryptHandle gcm(GCRY_CIPHER_AES256, GCRY_CIPHER_MODE_GCM, k1);
  const std::array<std::uint8_t, 12> nonce{};
  Tag tag{};
  check_gcrypt(gcry_cipher_setiv(gcm.get(), nonce.data(), nonce.size()));
  check_gcrypt(gcry_cipher_authenticate(gcm.get(), message.data(), message.size()));
  check_gcrypt(gcry_cipher_gettag(gcm.get(), tag.data(), tag.size()));
  return tag;
}

}  // namespace

Tag library_gmac(ByteView k1, ByteView k2, ByteView message) {
  Tag tag = library_secret_gmac(k1, message);
  GcryptHandle(GCRY_CIPHER_AES256, GCRY_CIPHER_MODE_ECB, k2).encrypt(tag, tag);
  return tag;
}

#ifdef __x86_64__
namespace {

// A libgcrypt handle takes as long to make as kilobytes take to hash.
void encrypt_block(ByteView key, Tag& block) {
  if (key.size() != 32) {
    throw Error(Failure::usage, "a tag's key must have 32 bytes");
  }
  aes::aes_ni_routines.encrypt_with_block_keys(key.data(), aes::max_rounds,
                                               {block.data(), block.data()}, 1);
}

bool agrees_with_library() {
  // A batch, part of one, and part of a block.
  std::array<std::uint8_t, 1111> sample{};
  std::iota(sample.begin(), sample.end(), 0);
  const ByteView k1 = ByteView(sample).first(32);
  const ByteView k2 = ByteView(sample).last(32);
  return X86Gmac(k1, k2).finish(sample, sample.size()) == library_gmac(k1, k2, sample);
}

}  // namespace

bool X86Gmac::is_usable() {
  static const bool usable = cpu_features().aes && gcm::kernel_is_usable() &&
                             passes_self_test(&usable, "vpclmul", "GMAC", agrees_with_library);
  return usable;
}

X86Gmac::X86Gmac(ByteView k1, ByteView k2) : k2_(k2) {
  mask_.back() = 1;
  encrypt_block(k1, hash_key_);
  encrypt_block(k1, mask_);
}

X86Gmac::~X86Gmac() {
  for (Tag* secret : {&hash_key_, &mask_, &hash_}) {
    wipe(secret->data(), secret->size());
  }
  wipe_traces<ghash_stack_size>();
}

void X86Gmac::add(ByteView blocks) { gcm::add_with_kernel(state(), blocks); }

// SP 800-38D, section 7.1, with the message as associated data and no plaintext.
Tag X86Gmac::finish_unencrypted(ByteView rest, std::uint64_t message_size) {
  Tag lengths{};
  store_be64(8 * message_size, lengths.data());
  add(rest);
  add(lengths);
  xor_bytes(hash_, mask_, hash_);
  return hash_;
}

Tag X86Gmac::finish(ByteView rest, std::uint64_t message_size) {
  finish_unencrypted(rest, message_size);
  encrypt_block(k2_, hash_);
  return hash_;
}
#endif

Tag secret_gmac(ByteView k1, ByteView message) {
#ifdef __x86_64__
  if (X86Gmac::is_usable()) {
    return X86Gmac(k1, {}).finish_unencrypted(message, message.size());
  }
#endif
  return library_secret_gmac(k1, message);
}

Tag encrypted_gmac(ByteView k1, ByteView k2, ByteView message) {
#ifdef __x86_64__
  if (X86Gmac::is_usable()) {
    return X86Gmac(k1, k2).finish(message, message.size());
  }
#endif
  return library_gmac(k1, k2, message);
}

}  // namespace counterchain
