#include <cryptopp/des.h>
#include <cryptopp/modes.h>
#include <fmt/core.h>
#ifdef __x86_64__
#include <intel-ipsec-mb.h>
#endif

#include <algorithm>
#include <array>

#include "common/base/cpu.hpp"
#include "tests/bench/kernels/comparison.hpp"

namespace counterchain::bench {
namespace {

// Whether a library may treat the parts of a message as chains of their own.
enum class Parts { in_turn, side_by_side };

#ifdef __x86_64__
class IpsecMbCbc {
 public:
  IpsecMbCbc(bool triple, Direction direction) : triple_(triple), direction_(direction) {
    init_mb_mgr_auto(manager_.get(), nullptr);
    for (std::size_t pass = 0; pass < schedules_.size(); ++pass) {
      IMB_DES_KEYSCHED(manager_.get(), schedules_[pass].data(), &key_bytes(24)[8 * pass]);
      schedule_addresses_[pass] = schedules_[pass].data();
    }
  }

  void run(MutableBytes data, Parts parts) {
    // A job's length must fit 16 bits.
    constexpr std::size_t part_size = 32 * kibibyte;
    for (std::size_t at = 0; at < data.size(); at += part_size) {
      submit(data.subspan(at, part_size));
      if (parts == Parts::in_turn || at + part_size == data.size()) {
        while (IMB_FLUSH_JOB(manager_.get())) {
        }
      }
    }
  }

 private:
  void submit(MutableBytes part) {
    IMB_JOB& job = *IMB_GET_NEXT_JOB(manager_.get());
    const bool encrypts = direction_ == Direction::encrypt;
    job.cipher_mode = triple_ ? IMB_CIPHER_DES3 : IMB_CIPHER_DES;
    job.cipher_direction = encrypts ? IMB_DIR_ENCRYPT : IMB_DIR_DECRYPT;
    job.chain_order = encrypts ? IMB_ORDER_CIPHER_HASH : IMB_ORDER_HASH_CIPHER;
    job.hash_alg = IMB_AUTH_NULL;
    job.enc_keys = job.dec_keys =
        triple_ ? static_cast<const void*>(schedule_addresses_.data()) : schedules_[0].data();
    job.key_len_in_bytes = triple_ ? 24 : 8;
    job.src = job.dst = part.data();
    job.cipher_start_src_offset_in_bytes = 0;
    job.msg_len_to_cipher_in_bytes = part.size();
    job.iv = key_bytes(8).data();
    job.iv_len_in_bytes = 8;
    const IMB_JOB* done = IMB_SUBMIT_JOB(manager_.get());
    if (done && done->status != IMB_STATUS_COMPLETED) {
      throw std::runtime_error("ipsec-mb refused the data");
    }
  }

  bool triple_;
  Direction direction_;
  std::unique_ptr<IMB_MGR, void (*)(IMB_MGR*)> manager_{alloc_mb_mgr(0), free_mb_mgr};
  alignas(64) std::array<std::array<std::uint64_t, 16>, 3> schedules_{};
  std::array<const void*, 3> schedule_addresses_{};
};
#endif

Contender ipsec_mb_peer(bool triple, Direction direction, Parts parts) {
  Contender contender{fmt::format("ipsec-mb {} CBC{}{}", triple ? "3DES" : "DES",
                                  direction == Direction::decrypt ? " decrypt" : "",
                                  parts == Parts::side_by_side ? ", multi-buffer" : "")};
#ifdef __x86_64__
  // Its DES for other CPUs is far behind every peer, and would take most of the run.
  if (cpu_features().avx512f) {
    contender.work = [parts, cbc = std::make_shared<IpsecMbCbc>(triple, direction)](
                         MutableBytes data) { cbc->run(data, parts); };
  }
#endif
  return contender;
}

// OpenSSL has no DES in CTR, and ipsec-mb has only CBC.
template <typename Cryptopp>
std::vector<Contender> libraries(const std::string& mode, Direction direction) {
  constexpr std::size_t key_size = Cryptopp::DEFAULT_KEYLENGTH;
  constexpr bool triple = key_size == 24;
  const std::string name = triple ? "3DES" : "DES";
  const std::string botan = triple ? "TripleDES" : "DES";
  const std::string openssl = triple ? "des-ede3-" : "des-";
  if (mode == "ecb") {
    return {
        gcrypt_peer(name, mode), openssl_peer(openssl + mode), botan_peer(botan),
        cryptopp_peer<typename CryptoPP::ECB_Mode<Cryptopp>::Encryption>(name + " ECB", key_size)};
  }
  if (mode == "ctr") {
    return {
        gcrypt_peer(name, mode), botan_peer("CTR(" + botan + ")"),
        cryptopp_peer<typename CryptoPP::CTR_Mode<Cryptopp>::Encryption>(name + " CTR", key_size)};
  }
  using Cbc = CryptoPP::CBC_Mode<Cryptopp>;
  const bool encrypts = direction == Direction::encrypt;
  return {gcrypt_peer(name, "cbc", direction), openssl_peer(openssl + "cbc", direction),
          botan_peer(botan + "/CBC/NoPadding", direction),
          encrypts ? cryptopp_peer<typename Cbc::Encryption>(name + " CBC", key_size)
                   : cryptopp_peer<typename Cbc::Decryption>(name + " CBC decrypt", key_size),
          ipsec_mb_peer(triple, direction,
                        encrypts && mode == "cbc" ? Parts::in_turn : Parts::side_by_side)};
}

Contender twice(const Contender& once) {
  Contender contender{once.name + ", twice"};
  if (once.work) {
    contender.work = [work = once.work](MutableBytes data) {
      work(data);
      work(data);
    };
  }
  return contender;
}

// No library has double DES, so its peers run single DES twice. `cc` meets the libraries' CBC.
std::vector<Contender> peers(std::string_view cipher, const std::string& mode,
                             Direction direction) {
  std::vector<Contender> all = cipher == "3des" ? libraries<CryptoPP::DES_EDE3>(mode, direction)
                                                : libraries<CryptoPP::DES>(mode, direction);
  if (cipher == "2des") {
    std::ranges::transform(all, all.begin(), twice);
  }
  return all;
}

std::vector<Comparison> comparisons() {
  std::vector<Comparison> all;
  for (const char* cipher : {"des", "2des", "3des"}) {
    const auto add = [&](const char* mode, Direction direction, const char* note, double target) {
      all.push_back({fmt::format("`{}` in `{}`{}", cipher, mode, note), target,
                     ours({cipher, mode}, direction), peers(cipher, mode, direction)});
    };
    add("ecb", Direction::encrypt, "", 4);
    add("ctr", Direction::encrypt, "", 4);
    add("cbc", Direction::decrypt, ", decrypting", 4);
    add("cc", Direction::encrypt, ", encrypting", 2);
    add("cbc", Direction::encrypt, ", encrypting", 1);
  }
  return all;
}

const Comparisons registered(comparisons);

}  // namespace
}  // namespace counterchain::bench
