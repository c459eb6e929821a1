#include "common/crypto/cipher/gcrypt_cipher.hpp"

#include <map>

#include "common/base/gcrypt.hpp"
#include "common/base/secret.hpp"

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

// libgcrypt does not give a mode's state back, so each loop works it out from the last block.
class GcryptBulk final : public BlockCipher {
 public:
  GcryptBulk(int algorithm, ByteView key)
      : BlockCipher(gcry_cipher_get_algo_blklen(algorithm)), algorithm_(algorithm), key_(key) {}

  void encrypt_blocks(ByteView in, MutableBytes out) override {
    handle(GCRY_CIPHER_MODE_ECB).encrypt(in, out);
  }

  void decrypt_blocks(ByteView in, MutableBytes out) override {
    handle(GCRY_CIPHER_MODE_ECB).decrypt(in, out);
  }

  void cbc_encrypt(std::span<const Span> chains) override {
    for (const Span& chain : chains) {
      encrypt_chained(GCRY_CIPHER_MODE_CBC, chain);
    }
  }

  void cbc_decrypt(const Span& chain) override { decrypt_chained(GCRY_CIPHER_MODE_CBC, chain); }
  void cfb_encrypt(const Span& span) override { encrypt_chained(GCRY_CIPHER_MODE_CFB, span); }
  void cfb_decrypt(const Span& span) override { decrypt_chained(GCRY_CIPHER_MODE_CFB, span); }

  void ctr_xor(const Span& span) override {
    const GcryptHandle& ctr = handle(GCRY_CIPHER_MODE_CTR);
    check_gcrypt(gcry_cipher_setctr(ctr.get(), span.state.data(), span.state.size()));
    ctr.encrypt(span.in, span.out);
    add_big_endian(span.state, span.in.size() / block_size());
  }

  void ofb_xor(const Span& span) override {
    const GcryptHandle& ofb = started(GCRY_CIPHER_MODE_OFB, span.state);
    copy_bytes(last_block(span.in), span.state);
    ofb.encrypt(span.in, span.out);
    xor_bytes(last_block(span.out), span.state, span.state);
  }

 private:
  const GcryptHandle& handle(int mode) {
    return handles_.try_emplace(mode, algorithm_, mode, key_.view()).first->second;
  }

  const GcryptHandle& started(int mode, ByteView iv) {
    const GcryptHandle& opened = handle(mode);
    check_gcrypt(gcry_cipher_setiv(opened.get(), iv.data(), iv.size()));
    return opened;
  }

  // Empty if there is less than a block.
  ByteView last_block(ByteView bytes) const {
    return bytes.last(bytes.size() < block_size() ? 0 : block_size());
  }

  void encrypt_chained(int mode, const Span& span) {
    started(mode, span.state).encrypt(span.in, span.out);
    copy_bytes(last_block(span.out), span.state);
  }

  void decrypt_chained(int mode, const Span& span) {
    const GcryptHandle& chained = started(mode, span.state);
    copy_bytes(last_block(span.in), span.state);
    chained.decrypt(span.in, span.out);
  }

  int algorithm_;
  Secret key_;
  std::map<int, GcryptHandle> handles_;
};

}  // namespace

std::unique_ptr<BlockCipher> make_gcrypt_scalar(int algorithm, ByteView key) {
  require_gcrypt();
  return std::make_unique<GcryptScalar>(algorithm, key);
}

std::unique_ptr<BlockCipher> make_gcrypt_bulk(int algorithm, ByteView key) {
  require_gcrypt();
  return std::make_unique<GcryptBulk>(algorithm, key);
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
