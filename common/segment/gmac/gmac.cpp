#include "common/segment/gmac/gmac.hpp"

#include <numeric>

#include "common/base/cpu.hpp"
#include "common/base/error.hpp"
#include "common/base/gcrypt.hpp"
#include "common/base/secret.hpp"
#include "common/cipher/aes/x86.hpp"
#include "common/cipher/cipher.hpp"
#include "common/cipher/failed_kernels.hpp"

namespace counterchain {
namespace {

void encrypt_in_place(ByteView key, MutableBytes blocks) {
  GcryptHandle(GCRY_CIPHER_AES256, GCRY_CIPHER_MODE_ECB, key).encrypt(blocks, blocks);
}

Tag library_gmac(ByteView k1, ByteView k2, ByteView message) {
  const GcryptHandle gcm(GCRY_CIPHER_AES256, GCRY_CIPHER_MODE_GCM, k1);
  const std::array<std::uint8_t, 12> nonce{};
  Tag tag{};
  check_gcrypt(gcry_cipher_setiv(gcm.get(), nonce.data(), nonce.size()));
  check_gcrypt(gcry_cipher_authenticate(gcm.get(), message.data(), message.size()));
  check_gcrypt(gcry_cipher_gettag(gcm.get(), tag.data(), tag.size()));
  encrypt_in_place(k2, tag);
  return tag;
}

#ifdef __x86_64__
// A libgcrypt handle takes as long to make as kilobytes take to hash.
void encrypt_block(ByteView key, Tag& block) {
  if (key.size() != 32) {
    throw Error(Failure::usage, "a tag's key must have 32 bytes");
  }
  aes::aes_ni_routines.encrypt_with_block_keys(key.data(), {block.data(), block.data()}, 1);
}

Tag x86_gmac(ByteView k1, ByteView k2, ByteView message) {
  return X86Gmac(k1, k2).finish(message, message.size());
}

bool passes_self_test() {
  // A batch, part of one, and part of a block.
  std::array<std::uint8_t, 1111> sample{};
  std::iota(sample.begin(), sample.end(), 0);
  const ByteView k1 = ByteView(sample).first(32);
  const ByteView k2 = ByteView(sample).last(32);
  return x86_gmac(k1, k2, sample) == library_gmac(k1, k2, sample);
}
#endif

}  // namespace

// They are counter blocks 0 and 1, encrypted.
Secret hash_key_and_mask(ByteView key) {
  Secret derived(2 * sizeof(Tag));
  derived.writable().back() = 1;
  encrypt_in_place(key, derived.writable());
  return derived;
}

Tag encrypted_gmac(ByteView k1, ByteView k2, ByteView message,
                   [[maybe_unused]] std::string_view kernel) {
#ifdef __x86_64__
  if (kernel != scalar_kernel && X86Gmac::is_usable()) {
    return x86_gmac(k1, k2, message);
  }
#endif
  return library_gmac(k1, k2, message);
}

#ifdef __x86_64__
bool X86Gmac::is_usable() {
  const CpuFeatures& cpu = cpu_features();
  static const bool usable = cpu.aes && cpu.avx2 && cpu.pclmul && cpu.vpclmul &&
                             note_self_test("vpclmul of GMAC", passes_self_test());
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
  aes::wipe_stack();
}

void X86Gmac::add(ByteView blocks) {
  ghash_vpclmul(state(), blocks.data(), blocks.size() / sizeof(Tag));
}

// SP 800-38D, section 7.1, with the message as associated data and no plaintext.
Tag X86Gmac::finish(ByteView rest, std::uint64_t message_size) {
  constexpr std::size_t block = sizeof(Tag);
  const std::size_t tail = rest.size() % block;
  std::array<std::uint8_t, 2 * block> tail_and_lengths{};
  copy_bytes(rest.last(tail), tail_and_lengths);
  store_be64(8 * message_size, &tail_and_lengths[block]);
  add(rest.first(rest.size() - tail));
  add(ByteView(tail_and_lengths).subspan(tail == 0 ? block : 0));
  xor_bytes(hash_, mask_, hash_);
  encrypt_block(k2_, hash_);
  return hash_;
}
#endif

}  // namespace counterchain
