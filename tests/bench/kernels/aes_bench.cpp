#include <cryptopp/aes.h>
#include <cryptopp/gcm.h>
#include <fmt/core.h>
#ifdef __x86_64__
#include <intel-ipsec-mb.h>
#endif

#include <array>

#include "tests/bench/kernels/comparison.hpp"

namespace counterchain::bench {
namespace {

Contender ipsec_mb_gcm() {
  Contender contender{"ipsec-mb AES-256-GCM"};
#ifdef __x86_64__
  const std::shared_ptr<IMB_MGR> manager(alloc_mb_mgr(0), free_mb_mgr);
  init_mb_mgr_auto(manager.get(), nullptr);
  // The header asks for this alignment only where LINUX is defined.
  struct alignas(64) Key : gcm_key_data {};
  const auto key = std::make_shared<Key>();
  IMB_AES256_GCM_PRE(manager.get(), key_bytes(32).data(), key.get());
  contender.work = [manager, key](MutableBytes data) {
    gcm_context_data context{};
    std::array<std::uint8_t, 16> tag{};
    IMB_AES256_GCM_ENC(manager.get(), key.get(), &context, data.data(), data.data(), data.size(),
                       key_bytes(12).data(), nullptr, 0, tag.data(), tag.size());
  };
#endif
  return contender;
}

Contender cryptopp_gcm() {
  const auto gcm = std::make_shared<CryptoPP::GCM<CryptoPP::AES>::Encryption>();
  gcm->SetKeyWithIV(key_bytes(32).data(), 32, key_bytes(12).data());
  return {"Crypto++ AES-256-GCM", [gcm](MutableBytes data) {
            std::array<std::uint8_t, 16> tag{};
            gcm->EncryptAndAuthenticate(data.data(), tag.data(), tag.size(), key_bytes(12).data(),
                                        12, nullptr, 0, data.data(), data.size());
          }};
}

Comparison sealing() {
  return {"`aes-256` in `cc` with the segment tag",
          1.2,
          ours_sealed({"aes-256", "cc"}),
          {gcrypt_peer("AES256", "gcm"), openssl_peer("aes-256-gcm"), botan_peer("AES-256/GCM"),
           cryptopp_gcm(), ipsec_mb_gcm()}};
}

void add_counter_chain(const std::string& cipher, const std::string& gcrypt_name,
                       std::vector<Comparison>& all) {
  const std::string title = fmt::format("`{}` in `cc`, encrypting", cipher);
  const SchemeNames names{cipher, "cc"};
  const Contender cbc = openssl_peer(cipher + "-cbc");
  all.push_back({title, 10, ours(names), {cbc}});
  all.push_back({title, 0.75, ours(names), {gcrypt_peer(gcrypt_name, "ctr")}});
  all.push_back({title + " without VAES", 6, ours(names, Direction::encrypt, "aes-ni"), {cbc}});
}

void add_standard_modes(const std::string& cipher, const std::string& gcrypt_name,
                        std::vector<Comparison>& all) {
  const auto add = [&](const std::string& mode, Direction direction, std::string_view note) {
    all.push_back({fmt::format("`{}` in `{}`{}", cipher, mode, note),
                   0.95,
                   ours({cipher, mode}, direction),
                   {gcrypt_peer(gcrypt_name, mode, direction)}});
  };
  for (const char* mode : {"ecb", "cbc", "cfb"}) {
    add(mode, Direction::encrypt, ", encrypting");
    add(mode, Direction::decrypt, ", decrypting");
  }
  for (const char* mode : {"ofb", "ctr", "ccm", "gcm"}) {
    add(mode, Direction::encrypt, "");
  }
}

std::vector<Comparison> comparisons() {
  std::vector<Comparison> all{sealing()};
  for (const int bits : {256, 128}) {
    const std::string cipher = fmt::format("aes-{}", bits);
    const std::string gcrypt_name = fmt::format("AES{}", bits);
    add_counter_chain(cipher, gcrypt_name, all);
    add_standard_modes(cipher, gcrypt_name, all);
  }
  return all;
}

const Comparisons registered(comparisons);

}  // namespace
}  // namespace counterchain::bench
