#include "common/base/gcrypt.hpp"
#include "common/crypto/cipher/des/engines.hpp"
#include "common/crypto/cipher/gcrypt_cipher.hpp"
#include "common/crypto/cipher/lanes.hpp"
#include "common/crypto/cipher/scalar.hpp"

namespace counterchain {
namespace {

// libgcrypt has no double DES.
class DoubleDesScalar final : public BlockCipher {
 public:
  explicit DoubleDesScalar(ByteView key)
      : BlockCipher(8),
        first_(make_gcrypt_scalar(GCRY_CIPHER_DES, key.first(8))),
        second_(make_gcrypt_scalar(GCRY_CIPHER_DES, key.subspan(8))) {}

  void encrypt_blocks(ByteView in, MutableBytes out) override {
    first_->encrypt_blocks(in, out);
    second_->encrypt_blocks(out, out);
  }

  void decrypt_blocks(ByteView in, MutableBytes out) override {
    second_->decrypt_blocks(in, out);
    first_->decrypt_blocks(out, out);
  }

 private:
  std::unique_ptr<BlockCipher> first_;
  std::unique_ptr<BlockCipher> second_;
};

// DES with any number of its rounds.
class ReducedDes final : public BlockCipher {
 public:
  ReducedDes(ByteView key, unsigned rounds)
      : BlockCipher(des_family::block_bytes),
        keys_(des_family::schedule_keys(key, rounds), des_family::table_key) {}

  void encrypt_blocks(ByteView in, MutableBytes out) override {
    each_block(Direction::encrypt, in, out);
  }

  void decrypt_blocks(ByteView in, MutableBytes out) override {
    each_block(Direction::decrypt, in, out);
  }

 private:
  void each_block(Direction direction, ByteView in, MutableBytes out) const {
    for (std::size_t at = 0; at < in.size(); at += block_size()) {
      des_family::blocks_by_table(keys_.in_order(direction), in.subspan(at, block_size()),
                                  out.subspan(at));
    }
  }

  des_family::RoundKeys<des_family::TableKey> keys_;
};

std::vector<Kernel> kernels_ending_in(decltype(Kernel::make) make_scalar,
                                      unsigned rounds = des_family::rounds_per_pass) {
  return followed_by(des_family::vector_kernels(rounds),
                     scalar_kernel_from(false, std::move(make_scalar)));
}

std::vector<Kernel> reduced_kernels(unsigned rounds) {
  return kernels_ending_in(maker_of<ReducedDes>(rounds), rounds);
}

}  // namespace

Cipher des() {
  return {.name = "des",
          .block_size = 8,
          .key_size = 8,
          .weakness = "its 56-bit key falls to a brute-force search",
          .known_answer = {"8001010101010101", "0000000000000000", "95a8d72813daa94d"},
          .kernels = kernels_ending_in(std::bind_front(make_gcrypt_scalar, GCRY_CIPHER_DES)),
          .variants = {.keys = {{64, des_family::rounds_per_pass}}, .kernels = reduced_kernels}};
}

Cipher double_des() {
  return {
      .name = "2des",
      .block_size = 8,
      .key_size = 16,
      .weakness = "a meet-in-the-middle attack finds its two keys in about 2^57 operations",
      .known_answer = {"7ef43a56bd515218d068dead2d3564c4", "6bc942ec65a3a37e", "061973b9d6cc1c8f"},
      .kernels = kernels_ending_in(maker_of<DoubleDesScalar>())};
}

Cipher triple_des() {
  return {.name = "3des",
          .block_size = 8,
          .key_size = 24,
          .weakness = "its 64-bit blocks repeat, and leak plaintext, by about 32 GiB under one key",
          .known_answer = {"a2b5bc67da13dc92cd9d344aa238544a0e1fa79ef76810cd", "329d86bdf1bc5af4",
                           "d946c2756d78633f"},
          .kernels = kernels_ending_in(std::bind_front(make_gcrypt_scalar, GCRY_CIPHER_3DES))};
}

}  // namespace counterchain
