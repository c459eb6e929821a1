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

Contender ipsec_mb_gcm(Direction direction) {
  Contender contender{fmt::format("ipsec-mb AES-256-GCM{}", suffix(direction))};
#ifdef __x86_64__
  const std::shared_ptr<IMB_MGR> manager(alloc_mb_mgr(0), free_mb_mgr);
  init_mb_mgr_auto(manager.get(), nullptr);
  // The header asks for this alignment only where LINUX is defined.
  struct alignas(64) Key : gcm_key_data {};
  const auto key = std::make_shared<Key>();
  IMB_AES256_GCM_PRE(manager.get(), key_bytes(32).data(), key.get());
  contender.work = [manager, key, direction](MutableBytes data) {
    gcm_context_data context{};
    std::array<std::uint8_t, 16> tag{};
    const auto run = direction == Direction::encrypt ? manager->gcm256_enc : manager->gcm256_dec;
    run(key.get(), &context, data.data(), data.data(), data.size(), key_bytes(12).data(), nullptr,
        0, tag.data(), tag.size());
  };
#endif
  return contender;
}

template <typename Gcm>
Contender cryptopp_gcm(Direction direction) {
  const auto gcm = std::make_shared<Gcm>();
  gcm->SetKeyWithIV(key_bytes(32).data(), 32, key_bytes(12).data());
  return {fmt::format("Crypto++ AES-256-GCM{}", suffix(direction)), [gcm](MutableBytes data) {
            std::array<std::uint8_t, 16> tag{};
            gcm->Resynchronize(key_bytes(12).data(), 12);
            gcm->ProcessData(data.data(), data.data(), data.size());
            gcm->Final(tag.data());
          }};
}

Comparison segment(Direction direction, std::size_t size, double target) {
  using Gcm = CryptoPP::GCM<CryptoPP::AES>;
  const bool seals = direction == Direction::encrypt;
  Comparison comparison{
      fmt::format("{} a segment of {}: `aes-256` in `cc` with its tag",
                  seals ? "Sealing" : "Opening",
                  size == mebibyte ? "1 MiB" : fmt::format("{} KiB", size / kibibyte)),
      target, ours_sealed({"aes-256", "cc"}, direction), fetched_gcms(direction)};
  comparison.peers.insert(
      comparison.peers.end(),
      {gcrypt_peer("AES256", "gcm", direction), openssl_peer("aes-256-gcm", direction),
       botan_peer("AES-256/GCM", direction), ipsec_mb_gcm(direction),
       seals ? cryptopp_gcm<Gcm::Encryption>(direction)
             : cryptopp_gcm<Gcm::Decryption>(direction)});
  comparison.ours.size = size;
  for (Contender& peer : comparison.peers) {
    peer.size = size;
  }
  return comparison;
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
  for (const char* mode : {"ecb", "cbc", "cfb", "gcm", "ocb"}) {
    add(mode, Direction::encrypt, ", encrypting");
    add(mode, Direction::decrypt, ", decrypting");
  }
  for (const char* mode : {"ofb", "ctr", "ccm"}) {
    add(mode, Direction::encrypt, "");
  }
}

std::vector<Comparison> comparisons() {
  std::vector<Comparison> all{segment(Direction::encrypt, mebibyte, 1),
                              segment(Direction::decrypt, mebibyte, 1.1),
                              segment(Direction::encrypt, 64 * kibibyte, 0.85),
                              segment(Direction::decrypt, 64 * kibibyte, 0.85)};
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
