// The variants' bytes, against published values and a plain model.
#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>
#include <numeric>

#include "common/crypto/cipher/variants.hpp"
#include "tests/support/data.hpp"

namespace counterchain {
namespace {

struct PublishedRound {
  std::string variant;
  Bytes first;
  Bytes second;
};

std::vector<PublishedRound> published_rounds(std::string_view wanted) {
  std::ifstream file(test::data_file("rounds.tsv"));
  std::vector<PublishedRound> rounds;
  for (std::string cipher, count, first, second; file >> cipher >> count >> first >> second;) {
    if (cipher == wanted) {
      rounds.push_back(
          {cipher.append(":rounds=").append(count), from_hex(first), from_hex(second)});
    }
  }
  return rounds;
}

// Expects every kernel to give the same, and to decrypt it.
Bytes encrypted_by(const Cipher& cipher, ByteView key, const Bytes& plaintext) {
  Bytes expected(plaintext.size());
  cipher.kernels.back().make(key)->encrypt_blocks(plaintext, expected);
  for (const Kernel& kernel : cipher.kernels) {
    Bytes blocks = plaintext;
    kernel.make(key)->encrypt_blocks(blocks, blocks);
    EXPECT_EQ(blocks, expected) << cipher.name << ' ' << kernel.name;
    kernel.make(key)->decrypt_blocks(blocks, blocks);
    EXPECT_EQ(blocks, plaintext) << cipher.name << ' ' << kernel.name;
  }
  return expected;
}

Bytes counting_key(const Cipher& cipher) {
  Bytes key(cipher.key_size);
  std::iota(key.begin(), key.end(), 0);
  return key;
}

Bytes backwards(Bytes bytes) {
  std::ranges::reverse(bytes);
  return bytes;
}

TEST(PublishedRounds, AesEndsWithTheRoundKeyAfterShiftRows) {
  for (const auto& [name, count] : {std::pair{"aes-128", 9}, {"aes-192", 11}, {"aes-256", 13}}) {
    ASSERT_EQ(published_rounds(name).size(), count);
    for (auto [variant, state, round_key] : published_rounds(name)) {
      const Cipher& cipher = cipher_named(variant);
      xor_bytes(state, round_key, state);
      EXPECT_EQ(
          encrypted_by(cipher, counting_key(cipher), from_hex("00112233445566778899aabbccddeeff")),
          state)
          << variant;
    }
  }
}

std::uint64_t des_initial_permutation(std::uint64_t block) {
  std::uint64_t permuted = 0;
  for (const int first : {58, 60, 62, 64, 57, 59, 61, 63}) {
    for (int bit = first; bit > 0; bit -= 8) {
      permuted = permuted << 1 | (block >> (64 - bit) & 1);
    }
  }
  return permuted;
}

TEST(PublishedRounds, DesSwapsAndPermutesItsHalves) {
  ASSERT_EQ(published_rounds("des").size(), 15);
  for (auto [variant, left, right] : published_rounds("des")) {
    const Bytes block = encrypted_by(cipher_named(variant), from_hex("133457799bbcdff1"),
                                     from_hex("0123456789abcdef"));
    append(right, left);
    EXPECT_EQ(des_initial_permutation(load_be64(block.data())), load_be64(right.data())) << variant;
  }
}

// The linear layer, and then the order of bits in which the submission prints a state.
Bytes serpent_state_after(const Bytes& substituted) {
  std::array<std::uint32_t, 4> x{};
  std::memcpy(x.data(), substituted.data(), sizeof x);
  x[0] = std::rotl(x[0], 13);
  x[2] = std::rotl(x[2], 3);
  x[1] = std::rotl(x[1] ^ x[0] ^ x[2], 1);
  x[3] = std::rotl(x[3] ^ x[2] ^ x[0] << 3, 7);
  x[0] = std::rotl(x[0] ^ x[1] ^ x[3], 5);
  x[2] = std::rotl(x[2] ^ x[3] ^ x[1] << 7, 22);
  Bytes state(sizeof x);
  for (std::size_t bit = 0; bit < 128; ++bit) {
    state[bit / 8] |= static_cast<std::uint8_t>((x[bit % 4] >> bit / 4 & 1) << bit % 8);
  }
  return backwards(state);
}

TEST(PublishedRounds, SerpentAddsARoundKeyInPlaceOfTheLinearLayer) {
  const Bytes key =
      backwards(from_hex("00112233445566778899aabbccddeeffffeeddccbbaa99887766554433221100"));
  const Bytes plaintext = backwards(from_hex("0123456789abcdeffedcba9876543210"));
  ASSERT_EQ(published_rounds("serpent").size(), 31);
  for (const auto& [variant, state, round_key] : published_rounds("serpent")) {
    Bytes block = encrypted_by(cipher_named(variant), key, plaintext);
    xor_bytes(block, backwards(round_key), block);
    EXPECT_EQ(serpent_state_after(block), state) << variant;
  }
}

TEST(PublishedRounds, SpeckStopsAfterTheRound) {
  ASSERT_EQ(published_rounds("speck").size(), 31);
  for (auto [variant, x, y] : published_rounds("speck")) {
    const Cipher& cipher = cipher_named(variant);
    append(x, y);
    EXPECT_EQ(encrypted_by(cipher, counting_key(cipher), copy_of(bytes_of(" made it equival"))),
              backwards(x))
        << variant;
  }
}

TEST(PublishedRounds, SpeckWithLargerKeysGivesTheDesignersVectors) {
  for (const auto& [name, plaintext, words] :
       {std::tuple{"speck:key=192", "ent to Chief Har", "1be4cf3a13135566 f9bc185de03c1886"},
        {"speck:key=256", "pooner. In those", "4109010405c0f53e 4eeeb48d9c188f43"}}) {
    const Cipher& cipher = cipher_named(name);
    EXPECT_EQ(encrypted_by(cipher, counting_key(cipher), copy_of(bytes_of(plaintext))),
              backwards(from_hex(words)));
  }
}

// As the designers' paper and docs/schemes.md put it.
Bytes speck_model(ByteView key, unsigned rounds, bool with_sbox, Bytes blocks) {
  std::vector<std::uint64_t> k{load_le64(key.data())};
  std::vector<std::uint64_t> l;
  for (std::size_t at = 8; at < key.size(); at += 8) {
    l.push_back(load_le64(&key[at]));
  }
  for (std::uint64_t i = 0; i < rounds; ++i) {
    l.push_back((k[i] + std::rotr(l[i], 8)) ^ i);
    k.push_back(std::rotl(k[i], 3) ^ l.back());
  }
  Bytes rc4_key(16);
  store_le64(k[0], rc4_key.data());
  store_le64(k[1], &rc4_key[8]);
  Bytes sbox(256);
  std::iota(sbox.begin(), sbox.end(), 0);
  for (std::size_t i = 0, j = 0; with_sbox && i < 256; ++i) {
    j = (j + sbox[i] + rc4_key[i % 16]) % 256;
    std::swap(sbox[i], sbox[j]);
  }
  for (std::size_t at = 0; at < blocks.size(); at += 16) {
    for (unsigned i = 0; i < rounds; ++i) {
      const std::uint64_t y = load_le64(&blocks[at]);
      const std::uint64_t x = (std::rotr(load_le64(&blocks[at + 8]), 8) + y) ^ k[i];
      store_le64(x, &blocks[at + 8]);
      store_le64(std::rotl(y, 3) ^ x, &blocks[at]);
      for (std::size_t byte = at; byte < at + 8; ++byte) {
        blocks[byte] = sbox[blocks[byte]];
      }
    }
  }
  return blocks;
}

TEST(VariantBytes, EverySpeckOnEveryKernelAgreesWithAPlainModel) {
  std::uint64_t seed = 0;
  for (const bool with_sbox : {false, true}) {
    for (const unsigned bits : {128, 192, 256}) {
      for (unsigned rounds = with_sbox ? 2 : 1; rounds <= 30 + bits / 64; ++rounds) {
        const std::string name = std::string(with_sbox ? "speck-5r" : "speck") +
                                 ":key=" + std::to_string(bits) +
                                 ":rounds=" + std::to_string(rounds);
        const Bytes key = test::seeded_bytes(bits / 8, ++seed);
        const Bytes plaintext = test::seeded_bytes(std::size_t{53} * 16, ++seed);
        EXPECT_EQ(encrypted_by(cipher_named(name), key, plaintext),
                  speck_model(key, rounds, with_sbox, plaintext))
            << name;
      }
    }
  }
}

TEST(VariantBytes, ReducedCodeWithEveryRoundAgreesWithLibgcrypt) {
  for (const char* name : {"aes-128", "aes-192", "aes-256", "des", "serpent"}) {
    const Cipher& standard = cipher_named(name);
    const Cipher ours = unreduced(variant_of(standard).value());
    for (std::uint64_t seed = 0; seed < 50; ++seed) {
      const Bytes key = test::seeded_bytes(standard.key_size, seed);
      const Bytes plaintext = test::seeded_bytes(20 * standard.block_size, seed + 100);
      EXPECT_EQ(encrypted_by(ours, key, plaintext), encrypted_by(standard, key, plaintext)) << name;
    }
  }
}

TEST(VariantBytes, BlockKeysRunTheReducedCipher) {
  for (const char* name : {"aes-256:rounds=3", "serpent:rounds=9"}) {
    const Cipher& cipher = cipher_named(name);
    const Bytes keys = test::seeded_bytes(std::size_t{5} * 32, 1);
    const Bytes plaintext = test::seeded_bytes(std::size_t{5} * 16, 2);
    Bytes expected;
    for (std::size_t i = 0; i < 5; ++i) {
      append(expected, encrypted_by(cipher, ByteView(keys).subspan(32 * i, 32),
                                    copy_of(ByteView(plaintext).subspan(16 * i, 16))));
    }
    Bytes blocks = plaintext;
    cipher.kernels.front().key_per_block(Direction::encrypt, keys, blocks, blocks);
    EXPECT_EQ(blocks, expected) << name;
    cipher.kernels.front().key_per_block(Direction::decrypt, keys, blocks, blocks);
    EXPECT_EQ(blocks, plaintext) << name;
  }
}

}  // namespace
}  // namespace counterchain
