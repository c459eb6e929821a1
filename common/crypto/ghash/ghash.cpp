#include "common/crypto/ghash/ghash.hpp"

#include <numeric>

#include "common/base/cpu.hpp"
#include "common/crypto/cipher/aes/x86.hpp"
#include "common/crypto/cipher/failed_kernels.hpp"

namespace counterchain::gcm {
namespace {

constexpr std::size_t block = 16;

bool passes_self_test() {
  // A batch and part of one.
  std::array<std::uint8_t, 69 * block> sample{};
  std::iota(sample.begin(), sample.end(), 1);
  const Multiplier by_key(Element::load(sample.data()));
  Element right;
  for (std::size_t at = 0; at < sample.size(); at += block) {
    right = by_key.times(right ^ Element::load(&sample[at]));
  }
  std::array<std::uint8_t, block> value{};
  add_with_kernel({sample.data(), value.data()}, sample);
  return (right ^ Element::load(value.data())).is_zero();
}

}  // namespace

void add_with_kernel([[maybe_unused]] Ghash hash, [[maybe_unused]] ByteView bytes) {
#ifdef __x86_64__
  ghash_vpclmul(hash, bytes.data(), bytes.size() / block);
  if (const ByteView rest = bytes.last(bytes.size() % block); !rest.empty()) {
    std::array<std::uint8_t, block> padded{};
    copy_bytes(rest, padded);
    ghash_vpclmul(hash, padded.data(), 1);
  }
#endif
}

bool kernel_is_usable() {
  const CpuFeatures& cpu = cpu_features();
  static const bool usable = cpu.avx2 && cpu.pclmul && cpu.vpclmul &&
                             note_self_test("vpclmul of GHASH", passes_self_test());
  return usable;
}

// They are a block of zeros and counter block 1, encrypted.
HashKey::HashKey(BlockCipher& cipher, ByteView iv) {
  copy_bytes(iv, derived_.writable().last(block));
  derived_.writable().back() = 1;
  cipher.encrypt_blocks(derived_.view(), derived_.writable());
}

// The arithmetic leaves powers of the key on the stack.
HashKey::~HashKey() { aes::wipe_stack(); }

Element HashKey::times_power(Element value, std::uint64_t exponent) const {
  for (Element power = Element::load(bytes().data()); exponent != 0; exponent >>= 1) {
    const Multiplier by_power(power);
    value = exponent % 2 == 0 ? value : by_power.times(value);
    power = exponent == 1 ? power : by_power.times(power);
  }
  return value;
}

Element HashKey::ending(std::uint64_t data_size, std::uint64_t body_size) const {
  return times_power({8 * data_size, 8 * body_size}, 1) ^ Element::load(&derived_.view()[block]);
}

// libgcrypt offers GHASH only inside a tag, so it takes the bytes as a message's associated data.
Share::Share(int gcrypt_algorithm, ByteView cipher_key, bool prefers_own, const HashKey& key,
             ByteView iv)
    : key_(key) {
  if (!prefers_own || !kernel_is_usable()) {
    library_.emplace(gcrypt_algorithm, GCRY_CIPHER_MODE_GCM, cipher_key);
    check_gcrypt(gcry_cipher_setiv(library_->get(), iv.data(), iv.size()));
  }
}

void Share::add(ByteView bytes) {
  size_ += bytes.size();
  if (library_) {
    check_gcrypt(gcry_cipher_authenticate(library_->get(), bytes.data(), bytes.size()));
  } else {
    add_with_kernel({key_.bytes().data(), value_.writable().data()}, bytes);
  }
}

Element Share::finish() {
  if (!library_) {
    return key_.times_power(Element::load(value_.view().data()), 1);
  }
  check_gcrypt(gcry_cipher_gettag(library_->get(), value_.writable().data(), block));
  return Element::load(value_.view().data()) ^ key_.ending(size_, 0);
}

}  // namespace counterchain::gcm
