#include "common/cipher/gcrypt_cipher.hpp"

#include "common/base/gcrypt.hpp"

namespace counterchain {
namespace {

class GcryptScalar final : public BlockCipher {
 public:
  GcryptScalar(int algorithm, ByteView key)
      : BlockCipher(gcry_cipher_get_algo_blklen(algorithm)),
        ecb_(algorithm, GCRY_CIPHER_MODE_ECB, key) {}

  void encrypt_blocks(ByteView in, MutableBytes out) override {
    for (std::size_t at = 0; at < in.size(); at += block_size()) {
      ecb_.encrypt(in.subspan(at, block_size()), out.subspan(at, block_size()));
    }
  }

  void decrypt_blocks(ByteView in, MutableBytes out) override {
    for (std::size_t at = 0; at < in.size(); at += block_size()) {
      ecb_.decrypt(in.subspan(at, block_size()), out.subspan(at, block_size()));
    }
  }

 private:
  GcryptHandle ecb_;
};

}  // namespace

std::unique_ptr<BlockCipher> make_gcrypt_scalar(int algorithm, ByteView key) {
  require_gcrypt();
  return std::make_unique<GcryptScalar>(algorithm, key);
}

KeyPerBlock gcrypt_key_per_block(int algorithm) {
  return [algorithm](Direction direction, ByteView keys, ByteView in, MutableBytes out) {
    constexpr std::size_t key_size = 32;
    constexpr std::size_t block_size = 16;
    if (in.empty()) {
      return;
    }
    const GcryptHandle ecb(algorithm, GCRY_CIPHER_MODE_ECB, keys.first(key_size));
    const auto process =
        direction == Direction::encrypt ? &GcryptHandle::encrypt : &GcryptHandle::decrypt;
    for (std::size_t i = 0; i < in.size() / block_size; ++i) {
      ecb.set_key(keys.subspan(i * key_size, key_size));
      (ecb.*process)(in.subspan(i * block_size, block_size),
                     out.subspan(i * block_size, block_size));
    }
  };
}

}  // namespace counterchain
