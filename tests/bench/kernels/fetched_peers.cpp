#include <dlfcn.h>
#include <fmt/core.h>

#include <array>
#include <filesystem>

#include "common/base/gcrypt.hpp"
#include "tests/bench/kernels/comparison.hpp"

namespace counterchain::bench {
namespace {

using GcmTag = std::array<std::uint8_t, 16>;

// In a namespace of its own, since the program has another libgcrypt already. Null if it is absent.
void* load(const char* path) {
  void* library = dlmopen(LM_ID_NEWLM, path, RTLD_NOW);
  if (library == nullptr && std::filesystem::exists(path)) {
    throw std::runtime_error(dlerror());
  }
  return library;
}

template <typename Function>
Function* function_in(void* library, const char* name) {
  void* found = dlsym(library, name);
  if (found == nullptr) {
    throw std::runtime_error(fmt::format("a fetched peer has no {}", name));
  }
  return reinterpret_cast<Function*>(found);
}

Contender absent(const std::string& name) {
  return {.name = name,
          .absence = fmt::format("{} is absent, so the GCM above may not be the fastest. "
                                 "tests/bench/peers.sh fetches it.",
                                 name)};
}

Contender current_gcrypt(Direction direction) {
  static void* const library = load(PEERS_DIR "/libgcrypt/lib/libgcrypt.so.20");
  if (library == nullptr) {
    return absent("A current libgcrypt");
  }
  const char* version =
      function_in<decltype(gcry_check_version)>(library, "gcry_check_version")(nullptr);
  gcry_cipher_hd_t handle = nullptr;
  check_gcrypt(function_in<decltype(gcry_cipher_open)>(library, "gcry_cipher_open")(
      &handle, GCRY_CIPHER_AES256, GCRY_CIPHER_MODE_GCM, 0));
  check_gcrypt(function_in<decltype(gcry_cipher_setkey)>(library, "gcry_cipher_setkey")(
      handle, key_bytes(32).data(), 32));
  const auto set_iv = function_in<decltype(gcry_cipher_setiv)>(library, "gcry_cipher_setiv");
  const auto get_tag = function_in<decltype(gcry_cipher_gettag)>(library, "gcry_cipher_gettag");
  const auto run = function_in<decltype(gcry_cipher_encrypt)>(
      library, direction == Direction::encrypt ? "gcry_cipher_encrypt" : "gcry_cipher_decrypt");
  return {fmt::format("libgcrypt {} AES256 gcm{}", version, suffix(direction)),
          [=](MutableBytes data) {
            GcmTag tag{};
            check_gcrypt(set_iv(handle, key_bytes(12).data(), 12));
            check_gcrypt(run(handle, data.data(), data.size(), nullptr, 0));
            check_gcrypt(get_tag(handle, tag.data(), tag.size()));
          }};
}

Contender ring(Direction direction) {
  static void* const library = load(PEERS_DIR "/ring/target/release/libring_gcm.so");
  if (library == nullptr) {
    return absent("ring");
  }
  const auto gcm =
      function_in<bool(bool, std::uint8_t*, std::size_t, GcmTag*)>(library, "ring_gcm");
  const auto work = [gcm, tag = std::make_shared<GcmTag>()](bool seals) -> Work {
    return [=](MutableBytes data) {
      if (!gcm(seals, data.data(), data.size(), tag.get())) {
        throw std::runtime_error("ring refused the data");
      }
    };
  };
  const std::string name = fmt::format("ring AES-256-GCM{}", suffix(direction));
  return direction == Direction::encrypt ? Contender{name, work(true)}
                                         : Contender{name, work(false), work(true)};
}

}  // namespace

std::vector<Contender> fetched_gcms(Direction direction) {
  return {ring(direction), current_gcrypt(direction)};
}

}  // namespace counterchain::bench
