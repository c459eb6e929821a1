// AES and whole segments, against other libraries. Where the missed targets' time goes on a Zen 5:
// - Two segments of 1 MiB overflow the second-level cache. Moving their blocks between 32 chains
//   and the vectors then takes about a third of the time.
// - Half of a segment's set-up goes on GHASH's powers, wiping and four key schedules, in about
//   equal parts.

#include <cryptopp/aes.h>
#include <cryptopp/gcm.h>
#include <fmt/core.h>
#ifdef __x86_64__
#include <intel-ipsec-mb.h>
#endif

#include <array>

#include "common/base/cpu.hpp"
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

// All that have AES-256 in `gcm` or `ocb`.
std::vector<Contender> libraries(const std::string& mode, Direction direction,
                                 std::size_t size = message_size) {
  using Gcm = CryptoPP::GCM<CryptoPP::AES>;
  std::vector<Contender> all = fetched_libraries(mode, direction);
  all.insert(all.end(),
             {gcrypt_peer("AES256", mode, direction), openssl_peer("aes-256-" + mode, direction),
              botan_peer(mode == "gcm" ? "AES-256/GCM" : "AES-256/OCB", direction)});
  if (mode == "gcm") {
    all.insert(all.end(),
               {ipsec_mb_gcm(direction), direction == Direction::encrypt
                                             ? cryptopp_gcm<Gcm::Encryption>(direction)
                                             : cryptopp_gcm<Gcm::Decryption>(direction)});
  }
  for (Contender& peer : all) {
    peer.size = size;
  }
  return all;
}

Comparison segment(Direction direction, std::size_t size, double target,
                   std::string_view kernel = auto_kernel) {
  Comparison comparison{
      fmt::format("{} a segment of {}{}", direction == Direction::encrypt ? "Sealing" : "Opening",
                  size == mebibyte ? "1 MiB" : fmt::format("{} KiB", size / kibibyte),
                  kernel == auto_kernel ? "" : fmt::format(", with `{}`", kernel)),
      target, ours_sealed({}, direction, kernel), libraries("gcm", direction, size)};
  comparison.ours.size = size;
  return comparison;
}

Comparison pair(std::size_t size, double target) {
  return {fmt::format("Sealing two segments of {} KiB at once, with `vaes512x2`", size / kibibyte),
          target, ours_sealing(2, {}, "vaes512x2", size),
          libraries("gcm", Direction::encrypt, size)};
}

// The targets are for a CPU with 512-bit VAES, where the chains' latency limits sealing.
std::vector<Comparison> segments() {
  return {segment(Direction::encrypt, mebibyte, cpu_features().has_avx512() ? 0.75 : 1),
          pair(mebibyte, 0.85),
          pair(256 * kibibyte, 0),
          segment(Direction::decrypt, mebibyte, 1.2),
          segment(Direction::encrypt, 64 * kibibyte, 0.85),
          segment(Direction::decrypt, 64 * kibibyte, 1),
          segment(Direction::encrypt, mebibyte, 0, "vaes"),
          segment(Direction::decrypt, mebibyte, 0, "vaes")};
}

void add_tags(std::vector<Comparison>& all) {
  for (const char* mode : {"gcm", "ocb"}) {
    for (const Direction direction : {Direction::encrypt, Direction::decrypt}) {
      all.push_back({fmt::format("`aes-256` in `{}`, {}, against every library", mode,
                                 direction == Direction::encrypt ? "encrypting" : "decrypting"),
                     0.9, ours({"aes-256", mode}, direction), libraries(mode, direction)});
    }
  }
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
  std::vector<Comparison> all = segments();
  add_tags(all);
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
