#include <botan/block_cipher.h>
#include <botan/cipher_mode.h>
#include <fmt/core.h>
#include <openssl/evp.h>
#include <openssl/provider.h>

#include <algorithm>
#include <array>
#include <map>

#include "common/base/gcrypt.hpp"
#include "common/crypto/mode/keyed_scheme.hpp"
#include "common/crypto/mode/message.hpp"
#include "common/format/segment/segment.hpp"
#include "tests/bench/kernels/comparison.hpp"

namespace counterchain::bench {
namespace {

MutableBytes around(MutableBytes data, const Scheme& scheme, std::size_t size) {
  return {data.data() - scheme.sizes().head, size};
}

bool runs_here(const Scheme& scheme, std::string_view kernel) {
  return kernel == auto_kernel ||
         std::ranges::count(scheme.cipher().kernels, kernel, &Kernel::name) != 0;
}

}  // namespace

std::string_view suffix(Direction direction) {
  return direction == Direction::decrypt ? " decrypt" : "";
}

ByteView key_bytes(std::size_t size) {
  static const Bytes bytes = [] {
    Bytes made(128);
    std::ranges::generate(
        made, [n = 1U]() mutable { return static_cast<std::uint8_t>(n = n * 75 % 65537); });
    return made;
  }();
  return ByteView(bytes).first(size);
}

Contender ours(const SchemeNames& names, Direction direction, std::string_view kernel) {
  const Scheme scheme(names);
  Contender contender{
      fmt::format("ours {}{} ({})", scheme.description(), suffix(direction), kernel)};
  if (!runs_here(scheme, kernel)) {
    return contender;
  }
  const MessageSettings settings{scheme, key_bytes(scheme.cipher().key_size),
                                 key_bytes(scheme.sizes().sealed_iv), Padding::none, kernel};
  if (direction == Direction::encrypt) {
    contender.work = [settings](MutableBytes data) {
      encrypt_message(
          settings, data,
          around(data, settings.scheme, settings.scheme.message_size(Padding::none, data.size())));
    };
  } else {
    // The data is no real message, so this runs its spans and leaves out the MAC.
    contender.work = [settings](MutableBytes data) {
      KeyedScheme keyed(settings.scheme, settings.key, settings.kernel);
      for (SpanPlan& plan : keyed.plan_encryption(settings.iv, data.size()).spans) {
        const MutableBytes part = data.subspan(plan.offset, plan.size);
        const Span span{part, part, plan.state.writable()};
        std::ignore = keyed.run(Direction::decrypt, {&span, 1});
      }
    };
  }
  return contender;
}

Contender ours_sealed(const SchemeNames& names, Direction direction, std::string_view kernel) {
  const Scheme scheme(names);
  const ByteView keys = key_bytes(segment_keys_size(scheme));
  const Work seal = [=](MutableBytes data) {
    seal_segment(scheme, kernel, keys, data,
                 around(data, scheme, sealed_segment_size(scheme, data.size())));
  };
  const Work open = [=](MutableBytes data) {
    const MutableBytes sealed = around(data, scheme, sealed_segment_size(scheme, data.size()));
    if (!open_segment_in_scratch(scheme, kernel, keys, sealed,
                                 sealed.subspan(scheme.sizes().head))) {
      throw std::runtime_error("our own segment did not open");
    }
  };
  const std::string name =
      fmt::format("ours {}, sealed{} ({})", scheme.description(), suffix(direction), kernel);
  if (!runs_here(scheme, kernel)) {
    return {name};
  }
  return direction == Direction::encrypt ? Contender{name, seal} : Contender{name, open, seal};
}

Contender ours_sealing(std::size_t segments, const SchemeNames& names, std::string_view kernel,
                       std::size_t size) {
  const Scheme scheme(names);
  Contender contender{
      .name = fmt::format("ours {}, sealed at once ({})", scheme.description(), kernel),
      .size = segments * size};
  if (runs_here(scheme, kernel)) {
    contender.work = [=](MutableBytes data) {
      const std::size_t stride = sealed_segment_size(scheme, size);
      std::vector<SegmentToSeal> all;
      for (std::size_t i = 0; i < segments; ++i) {
        const MutableBytes body(data.data() + i * stride, size);
        all.push_back({key_bytes(segment_keys_size(scheme) + i).subspan(i), body,
                       around(body, scheme, stride)});
      }
      seal_segments(scheme, kernel, all);
    };
  }
  return contender;
}

Contender gcrypt_peer(const std::string& algorithm, const std::string& mode_name,
                      Direction direction) {
  static const std::map<std::string, int> numbers{
      {"ecb", GCRY_CIPHER_MODE_ECB}, {"cbc", GCRY_CIPHER_MODE_CBC}, {"cfb", GCRY_CIPHER_MODE_CFB},
      {"ofb", GCRY_CIPHER_MODE_OFB}, {"ctr", GCRY_CIPHER_MODE_CTR}, {"ccm", GCRY_CIPHER_MODE_CCM},
      {"gcm", GCRY_CIPHER_MODE_GCM}, {"ocb", GCRY_CIPHER_MODE_OCB}};
  require_gcrypt();
  const int cipher = gcry_cipher_map_name(algorithm.c_str());
  const int mode = numbers.at(mode_name);
  const auto handle =
      std::make_shared<GcryptHandle>(cipher, mode, key_bytes(gcry_cipher_get_algo_keylen(cipher)));
  return {fmt::format("libgcrypt {} {}{}", algorithm, mode_name, suffix(direction)),
          [=](MutableBytes data) {
            if (mode == GCRY_CIPHER_MODE_CCM || mode == GCRY_CIPHER_MODE_GCM ||
                mode == GCRY_CIPHER_MODE_OCB) {
              check_gcrypt(gcry_cipher_setiv(handle->get(), key_bytes(12).data(), 12));
            }
            if (mode == GCRY_CIPHER_MODE_CCM) {
              std::array<std::uint64_t, 3> lengths{data.size(), 0, 16};
              check_gcrypt(gcry_cipher_ctl(handle->get(), GCRYCTL_SET_CCM_LENGTHS, lengths.data(),
                                           sizeof lengths));
            }
            direction == Direction::encrypt ? handle->encrypt(data, data)
                                            : handle->decrypt(data, data);
          }};
}

Contender openssl_peer(const std::string& algorithm, Direction direction) {
  // Single DES is in the legacy provider.
  static const bool loaded = OSSL_PROVIDER_load(nullptr, "legacy") != nullptr &&
                             OSSL_PROVIDER_load(nullptr, "default") != nullptr;
  const std::shared_ptr<EVP_CIPHER_CTX> context(EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free);
  if (!loaded ||
      EVP_CipherInit(context.get(), EVP_get_cipherbyname(algorithm.c_str()), key_bytes(32).data(),
                     key_bytes(16).data(), direction == Direction::encrypt ? 1 : 0) != 1) {
    throw std::runtime_error("OpenSSL has no " + algorithm);
  }
  EVP_CIPHER_CTX_set_padding(context.get(), 0);
  return {fmt::format("OpenSSL {}{}", algorithm, suffix(direction)), [context](MutableBytes data) {
            int written = 0;
            if (EVP_CipherInit_ex(context.get(), nullptr, nullptr, nullptr, key_bytes(16).data(),
                                  -1) != 1 ||
                EVP_CipherUpdate(context.get(), data.data(), &written, data.data(),
                                 static_cast<int>(data.size())) != 1) {
              throw std::runtime_error("OpenSSL refused the data");
            }
          }};
}

Contender botan_peer(const std::string& algorithm, Direction direction) {
  const std::string name = fmt::format("Botan {}{}", algorithm, suffix(direction));
  const bool encrypts = direction == Direction::encrypt;
  if (const std::shared_ptr<Botan::BlockCipher> cipher = Botan::BlockCipher::create(algorithm)) {
    cipher->set_key(key_bytes(cipher->maximum_keylength()).data(), cipher->maximum_keylength());
    return {name, [cipher, encrypts](MutableBytes data) {
              const std::size_t blocks = data.size() / cipher->block_size();
              encrypts ? cipher->encrypt_n(data.data(), data.data(), blocks)
                       : cipher->decrypt_n(data.data(), data.data(), blocks);
            }};
  }
  const std::shared_ptr<Botan::Cipher_Mode> mode = Botan::Cipher_Mode::create_or_throw(
      algorithm, encrypts ? Botan::ENCRYPTION : Botan::DECRYPTION);
  const std::size_t key_size = mode->key_spec().maximum_keylength();
  mode->set_key(key_bytes(key_size).data(), key_size);
  return {name, [mode](MutableBytes data) {
            mode->start(key_bytes(16).data(), mode->default_nonce_length());
            mode->process(data.data(), data.size());
          }};
}

}  // namespace counterchain::bench
