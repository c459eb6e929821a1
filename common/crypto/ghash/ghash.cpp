#include "common/crypto/ghash/ghash.hpp"

#include <numeric>

#include "common/base/cpu.hpp"
#include "common/crypto/cipher/failed_kernels.hpp"
#include "common/crypto/cipher/traces.hpp"

namespace counterchain::gcm {
namespace {

constexpr std::size_t block = 16;

using Loop = void (*)(Ghash, const std::uint8_t* in, std::size_t blocks);

[[maybe_unused]] bool hashes_rightly(Loop loop) {
  // The widest batch, and part of one.
  std::array<std::uint8_t, 139 * block> sample{};
  std::iota(sample.begin(), sample.end(), 1);
  const Multiplier by_key(Element::load(sample.data()));
  Element right;
  for (std::size_t at = 0; at < sample.size(); at += block) {
    right = by_key.times(right ^ Element::load(&sample[at]));
  }
  std::array<std::uint8_t, block> value{};
  loop({sample.data(), value.data()}, sample.data(), sample.size() / block);
  return (right ^ Element::load(value.data())).is_zero();
}

// Null if none runs here.
Loop widest_sound_loop() {
#ifdef __x86_64__
  static const std::array<std::pair<std::string_view, Loop>, 2> loops{
      {{"vpclmul512", ghash_vpclmul512}, {"vpclmul", ghash_vpclmul}}};
  const CpuFeatures& cpu = cpu_features();
  for (const auto& named : std::span(loops).subspan(cpu.has_avx512() ? 0 : 1)) {
    if (cpu.avx2 && cpu.pclmul && cpu.vpclmul &&
        passes_self_test(&named, named.first, "GHASH",
                         [&] { return hashes_rightly(named.second); })) {
      return named.second;
    }
  }
#endif
  return nullptr;
}

Loop own_loop() {
  static const Loop loop = widest_sound_loop();
  return loop;
}

void add_portably(Ghash hash, ByteView bytes) {
  const Multiplier by_key(Element::load(hash.key));
  for (std::size_t at = 0; at < bytes.size(); at += block) {
    std::array<std::uint8_t, block> padded{};
    copy_bytes(bytes.subspan(at, std::min(block, bytes.size() - at)), padded);
    by_key.times(Element::load(hash.value) ^ Element::load(padded.data())).store(hash.value);
  }
}

}  // namespace

void add_with_kernel(Ghash hash, ByteView bytes) {
  own_loop()(hash, bytes.data(), bytes.size() / block);
  if (const ByteView rest = bytes.last(bytes.size() % block); !rest.empty()) {
    std::array<std::uint8_t, block> padded{};
    copy_bytes(rest, padded);
    own_loop()(hash, padded.data(), 1);
  }
}

bool kernel_is_usable() { return own_loop() != nullptr; }

// They are a block of zeros and counter block 1, encrypted.
HashKey::HashKey(BlockCipher& cipher, ByteView iv) {
  copy_bytes(iv, derived_.writable().last(block));
  derived_.writable().back() = 1;
  cipher.encrypt_blocks(derived_.view(), derived_.writable());
}

// The arithmetic leaves powers of the key on the stack.
HashKey::~HashKey() { wipe_traces<ghash_stack_size>(); }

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
    : key_(key), uses_kernel_(prefers_own && kernel_is_usable()) {
  if (!uses_kernel_ && gcrypt_algorithm != 0) {
    library_.emplace(gcrypt_algorithm, GCRY_CIPHER_MODE_GCM, cipher_key);
    check_gcrypt(gcry_cipher_setiv(library_->get(), iv.data(), iv.size()));
  }
}

void Share::add(ByteView bytes) {
  size_ += bytes.size();
  if (library_) {
    check_gcrypt(gcry_cipher_authenticate(library_->get(), bytes.data(), bytes.size()));
  } else {
    (uses_kernel_ ? add_with_kernel : add_portably)({key_.bytes().data(), value_.writable().data()},
                                                    bytes);
  }
}

std::optional<Ghash> Share::lend(std::uint64_t size) {
  if (!uses_kernel_) {
    return std::nullopt;
  }
  size_ += size;
  return Ghash{key_.bytes().data(), value_.writable().data()};
}

Element Share::finish() {
  if (!library_) {
    return key_.times_power(Element::load(value_.view().data()), 1);
  }
  check_gcrypt(gcry_cipher_gettag(library_->get(), value_.writable().data(), block));
  return Element::load(value_.view().data()) ^ key_.ending(size_, 0);
}

}  // namespace counterchain::gcm
