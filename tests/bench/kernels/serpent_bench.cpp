#include <botan/block_cipher.h>
#include <cryptopp/modes.h>
#include <cryptopp/serpent.h>

#include <array>

#include "common/base/gcrypt.hpp"
#include "tests/bench/kernels/comparison.hpp"

namespace counterchain::bench {
namespace {

constexpr std::size_t block_size = 16;

// Encrypts one block under a key of its own.
using RekeyedBlock = std::function<void(ByteView key, ByteView in, MutableBytes out)>;

// A library fed by our generator, in batches as the product feeds its kernels.
Contender fed_by_generator(const std::string& library, const Scheme& scheme,
                           const RekeyedBlock& encrypt) {
  return {library + " " + scheme.description(), [scheme, encrypt](MutableBytes data) {
            const bool counts = scheme.mode().name == "ctr";
            const ByteView user_key = key_bytes(block_key_size);
            Secret state = scheme.generator()->start(user_key);
            Bytes keys(256 * block_key_size);
            std::array<std::uint8_t, block_size> counter{};
            std::array<std::uint8_t, block_size> stream{};
            for (std::size_t i = 0; i < data.size() / block_size; ++i) {
              const std::size_t key_at = i % 256 * block_key_size;
              if (key_at == 0) {
                scheme.generator()->generate(user_key, state.writable(), keys);
              }
              const ByteView key = ByteView(keys).subspan(key_at, block_key_size);
              const MutableBytes block = data.subspan(i * block_size, block_size);
              if (counts) {
                store_be64(i, &counter[8]);
                encrypt(key, counter, stream);
                xor_bytes(block, stream, block);
              } else {
                encrypt(key, block, block);
              }
            }
          }};
}

Comparison with_block_keys(const std::string& generator, const std::string& mode, double target) {
  const SchemeNames names{"serpent", mode, generator};
  const Scheme scheme(names);
  const auto gcrypt = std::make_shared<GcryptHandle>(GCRY_CIPHER_SERPENT256, GCRY_CIPHER_MODE_ECB,
                                                     key_bytes(block_key_size));
  const std::shared_ptr<Botan::BlockCipher> botan = Botan::BlockCipher::create_or_throw("Serpent");
  const auto cryptopp = std::make_shared<CryptoPP::Serpent::Encryption>();
  const auto through_gcrypt = [gcrypt](ByteView key, ByteView in, MutableBytes out) {
    gcrypt->set_key(key);
    gcrypt->encrypt(in, out);
  };
  const auto through_botan = [botan](ByteView key, ByteView in, MutableBytes out) {
    botan->set_key(key.data(), key.size());
    botan->encrypt(in.data(), out.data());
  };
  const auto through_cryptopp = [cryptopp](ByteView key, ByteView in, MutableBytes out) {
    cryptopp->SetKey(key.data(), key.size());
    cryptopp->ProcessBlock(in.data(), out.data());
  };
  return {"`serpent` in `" + mode + "` with `" + generator + "`",
          target,
          ours(names),
          {fed_by_generator("libgcrypt", scheme, through_gcrypt),
           fed_by_generator("Botan", scheme, through_botan),
           fed_by_generator("Crypto++", scheme, through_cryptopp)}};
}

const Comparisons comparisons([] {
  using CryptoppCtr = CryptoPP::CTR_Mode<CryptoPP::Serpent>::Encryption;
  using CryptoppCbc = CryptoPP::CBC_Mode<CryptoPP::Serpent>::Encryption;
  const std::vector ctr{gcrypt_peer("SERPENT256", "ctr"), botan_peer("CTR(Serpent)"),
                        cryptopp_peer<CryptoppCtr>("Serpent CTR", 32)};
  const std::vector cbc{gcrypt_peer("SERPENT256", "cbc"), botan_peer("Serpent/CBC/NoPadding"),
                        cryptopp_peer<CryptoppCbc>("Serpent CBC", 32)};
  return std::vector<Comparison>{
      {"`serpent` in `ecb`", 0.95, ours({"serpent", "ecb"}), ctr},
      {"`serpent` in `ctr`", 0.95, ours({"serpent", "ctr"}), ctr},
      {"`serpent` in `gcm`", 0.95, ours({"serpent", "gcm"}), {gcrypt_peer("SERPENT256", "gcm")}},
      {"`serpent` in `ocb`", 0.95, ours({"serpent", "ocb"}), {gcrypt_peer("SERPENT256", "ocb")}},
      {"`serpent` in `cc`, encrypting", 6, ours({"serpent", "cc"}), cbc},
      {"`serpent` in `cbc`, encrypting", 1, ours({"serpent", "cbc"}), cbc},
      with_block_keys("lorenz96", "ecb", 6),
      with_block_keys("bkg", "ecb", 3.5),
      with_block_keys("logistic", "ctr", 3.5)};
});

}  // namespace
}  // namespace counterchain::bench
