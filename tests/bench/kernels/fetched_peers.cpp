#include <dlfcn.h>
#include <fmt/core.h>
#include <openssl/evp.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "common/base/gcrypt.hpp"
#include "tests/bench/kernels/comparison.hpp"

namespace counterchain::bench {
namespace {

using GcmTag = std::array<std::uint8_t, 16>;

// Null if it is absent. It binds its own names to itself. In a new namespace it also has its own
// dependencies, but its thread-local keys collide with the program's.
void* load(const char* path, Lmid_t where = LM_ID_BASE) {
  void* library = dlmopen(where, path, RTLD_NOW | RTLD_DEEPBIND);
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
          .absence = fmt::format("{} is absent from the peers above. tests/bench/peers.sh gets it.",
                                 name)};
}

Contender current_gcrypt(const std::string& mode, Direction direction) {
  static void* const library = load(PEERS_DIR "/libgcrypt/lib/libgcrypt.so.20", LM_ID_NEWLM);
  if (library == nullptr) {
    return absent("A current libgcrypt");
  }
  const char* version =
      function_in<decltype(gcry_check_version)>(library, "gcry_check_version")(nullptr);
  gcry_cipher_hd_t handle = nullptr;
  check_gcrypt(function_in<decltype(gcry_cipher_open)>(library, "gcry_cipher_open")(
      &handle, GCRY_CIPHER_AES256, mode == "gcm" ? GCRY_CIPHER_MODE_GCM : GCRY_CIPHER_MODE_OCB, 0));
  check_gcrypt(function_in<decltype(gcry_cipher_setkey)>(library, "gcry_cipher_setkey")(
      handle, key_bytes(32).data(), 32));
  const auto set_iv = function_in<decltype(gcry_cipher_setiv)>(library, "gcry_cipher_setiv");
  const auto control = function_in<decltype(gcry_cipher_ctl)>(library, "gcry_cipher_ctl");
  const auto get_tag = function_in<decltype(gcry_cipher_gettag)>(library, "gcry_cipher_gettag");
  const auto run = function_in<decltype(gcry_cipher_encrypt)>(
      library, direction == Direction::encrypt ? "gcry_cipher_encrypt" : "gcry_cipher_decrypt");
  return {fmt::format("libgcrypt {} AES256 {}{}", version, mode, suffix(direction)),
          [=](MutableBytes data) {
            GcmTag tag{};
            check_gcrypt(set_iv(handle, key_bytes(12).data(), 12));
            check_gcrypt(control(handle, GCRYCTL_FINALIZE, nullptr, 0));
            check_gcrypt(run(handle, data.data(), data.size(), nullptr, 0));
            check_gcrypt(get_tag(handle, tag.data(), tag.size()));
          }};
}

Contender current_openssl(const std::string& mode, Direction direction) {
  static void* const library = load(PEERS_DIR "/openssl/lib/libcrypto.so");
  if (library == nullptr) {
    return absent("A current OpenSSL");
  }
  const auto start = function_in<decltype(EVP_CipherInit)>(library, "EVP_CipherInit");
  const auto update = function_in<decltype(EVP_CipherUpdate)>(library, "EVP_CipherUpdate");
  const std::string algorithm = "aes-256-" + mode;
  EVP_CIPHER_CTX* context =
      function_in<decltype(EVP_CIPHER_CTX_new)>(library, "EVP_CIPHER_CTX_new")();
  if (start(context,
            function_in<decltype(EVP_get_cipherbyname)>(library,
                                                        "EVP_get_cipherbyname")(algorithm.c_str()),
            key_bytes(32).data(), nullptr, direction == Direction::encrypt ? 1 : 0) != 1) {
    throw std::runtime_error("the fetched OpenSSL has no " + algorithm);
  }
  const char* version =
      function_in<decltype(OpenSSL_version)>(library, "OpenSSL_version")(OPENSSL_VERSION_STRING);
  return {fmt::format("OpenSSL {} {}{}", version, algorithm, suffix(direction)),
          [=](MutableBytes data) {
            int written = 0;
            if (start(context, nullptr, nullptr, key_bytes(12).data(), -1) != 1 ||
                update(context, data.data(), &written, data.data(),
                       static_cast<int>(data.size())) != 1) {
              throw std::runtime_error("OpenSSL refused the data");
            }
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

std::vector<Contender> fetched_libraries(const std::string& mode, Direction direction) {
  std::vector all{current_gcrypt(mode, direction), current_openssl(mode, direction)};
  if (mode == "gcm") {
    all.push_back(ring(direction));
  }
  return all;
}

Contender earlier_release(const SchemeNames& names, std::size_t segments) {
  static void* const library = load(PEERS_DIR "/earlier/libearlier.so");
  if (library == nullptr) {
    return absent("Release 79817d4");
  }
  const auto encrypt =
      function_in<void(const char*, const char*, const std::uint8_t*, std::uint8_t*, std::size_t,
                       std::size_t)>(library, "earlier_encrypt");
  return {.name = fmt::format("79817d4 {} in {}{}", names.cipher, names.mode,
                              segments == 0 ? "" : ", sealed"),
          .work =
              [=](MutableBytes data) {
                encrypt(names.cipher.c_str(), names.mode.c_str(), key_bytes(128).data(),
                        data.data(), data.size(), segments == 0 ? 0 : message_size);
              },
          .size = std::max<std::size_t>(segments, 1) * message_size};
}

}  // namespace counterchain::bench
