#include <gtest/gtest.h>

#include <algorithm>

#include "common/base/gcrypt.hpp"
#include "common/base/secret.hpp"
#include "common/crypto/cipher/des/box_circuits.hpp"
#include "common/crypto/cipher/des/standard.hpp"
#include "common/crypto/cipher/variants.hpp"
#include "tests/support/data.hpp"

namespace counterchain::des_family {
namespace {

// Enough for the widest bitsliced engine and a tail for the tables.
constexpr std::size_t sample_size = 517 * block_bytes;

Bytes encrypted(const Kernel& kernel, ByteView key, Bytes data) {
  kernel.make(key)->encrypt_blocks(data, data);
  return data;
}

// Chain i has `blocks[i]` blocks. The final states follow the ciphertext.
Bytes chained(const Kernel& kernel, ByteView key, std::span<const std::size_t> blocks) {
  Bytes data = test::seeded_bytes(32 * kibibyte, 1);
  MutableBytes rest = data;
  std::vector<Span> chains;
  for (const std::size_t count : blocks) {
    const MutableBytes chain = rest.first(count * block_bytes);
    chains.push_back({chain, chain, rest.subspan(chain.size(), block_bytes)});
    rest = rest.subspan(chain.size() + block_bytes);
  }
  kernel.make(key)->cbc_encrypt(chains);
  return data;
}

template <std::size_t Box>
void expect_circuit_of_box() {
  for (unsigned input = 0; input < 64; ++input) {
    unsigned bits[box_outputs];
    circuits::run<circuits::des_boxes, Box>(bits, input >> 5, input >> 4, input >> 3, input >> 2,
                                            input >> 1, input);
    unsigned output = 0;
    for (const unsigned bit : bits) {
      output = output << 1 | (bit & 1);
    }
    EXPECT_EQ(output, substitute(Box, input)) << "box " << Box << ", input " << input;
  }
}

TEST(Des, CircuitsComputeTheBoxes) {
  []<std::size_t... Box>(std::index_sequence<Box...>) {
    (expect_circuit_of_box<Box>(), ...);
  }(std::make_index_sequence<boxes>());
}

TEST(Des, AWeakKeyIsAcceptedAndUndoesItself) {
  const Bytes plaintext = test::seeded_bytes(sample_size, 2);
  for (const Kernel& kernel : cipher_named("des").kernels) {
    for (const char* hex :
         {"0101010101010101", "fefefefefefefefe", "e0e0e0e0f1f1f1f1", "1f1f1f1f0e0e0e0e"}) {
      const Bytes once = encrypted(kernel, from_hex(hex), plaintext);
      EXPECT_NE(once, plaintext) << kernel.name << ' ' << hex;
      EXPECT_EQ(encrypted(kernel, from_hex(hex), once), plaintext) << kernel.name << ' ' << hex;
    }
  }
}

TEST(Des, AWeakKeyIsAcceptedInAnyPass) {
  const Bytes plaintext = test::seeded_bytes(sample_size, 3);
  const Bytes weak = from_hex("0101010101010101");
  const Bytes ordinary = test::seeded_bytes(block_bytes, 4);
  const Bytes expected = encrypted(cipher_named("des").kernels.back(), ordinary, plaintext);
  const Secret twice = Secret::joined(weak, weak);
  for (const Kernel& kernel : cipher_named("2des").kernels) {
    EXPECT_EQ(encrypted(kernel, twice.view(), plaintext), plaintext) << kernel.name;
  }
  for (const Kernel& kernel : cipher_named("3des").kernels) {
    for (const Secret& key :
         {Secret::joined(twice.view(), ordinary), Secret::joined(ordinary, twice.view())}) {
      EXPECT_EQ(encrypted(kernel, key.view(), plaintext), expected) << kernel.name;
    }
  }
}

TEST(Des, ParityBitsAreIgnored) {
  const Bytes plaintext = test::seeded_bytes(sample_size, 5);
  for (const Cipher& cipher : {cipher_named("des"), cipher_named("2des"), cipher_named("3des")}) {
    const Bytes key = test::seeded_bytes(cipher.key_size, 6);
    Bytes flipped(key.size(), 1);
    xor_bytes(key, flipped, flipped);
    for (const Kernel& kernel : cipher.kernels) {
      EXPECT_EQ(encrypted(kernel, key, plaintext), encrypted(kernel, flipped, plaintext))
          << cipher.name << ' ' << kernel.name;
    }
  }
}

TEST(Des, DoubleDesIsTwoPassesOfLibgcrypt) {
  const Bytes key = test::seeded_bytes(2 * block_bytes, 7);
  const Bytes plaintext = test::seeded_bytes(sample_size, 8);
  Bytes expected = plaintext;
  for (const ByteView part : {ByteView(key).first(block_bytes), ByteView(key).last(block_bytes)}) {
    GcryptHandle(GCRY_CIPHER_DES, GCRY_CIPHER_MODE_ECB, part).encrypt(expected, expected);
  }
  for (const Kernel& kernel : cipher_named("2des").kernels) {
    Bytes data = encrypted(kernel, key, plaintext);
    EXPECT_EQ(data, expected) << kernel.name;
    kernel.make(key)->decrypt_blocks(data, data);
    EXPECT_EQ(data, plaintext) << kernel.name;
  }
}

TEST(Des, ChainsPassFromOneEngineToAnotherAsOthersEnd) {
  std::vector<std::size_t> blocks(20);
  std::ranges::generate(blocks, [n = std::size_t{0}]() mutable { return n++ * 71 % 200; });
  for (const Cipher& cipher : {cipher_named("des"), cipher_named("2des"), cipher_named("3des")}) {
    const Bytes key = test::seeded_bytes(cipher.key_size, 9);
    const Bytes expected = chained(cipher.kernels.back(), key, blocks);
    for (const Kernel& kernel : cipher.kernels) {
      EXPECT_EQ(chained(kernel, key, blocks), expected) << cipher.name << ' ' << kernel.name;
    }
  }
}

}  // namespace
}  // namespace counterchain::des_family
