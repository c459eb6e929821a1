#include "common/crypto/cipher/registry.hpp"

#include <gtest/gtest.h>

#include "common/crypto/cipher/scalar.hpp"
#include "common/crypto/mode/message.hpp"
#include "tests/support/failure.hpp"

namespace counterchain {
namespace {

TEST(Registry, WhatAReaderHasStaysAsItIs) {
  Registry<Mode> registry{Mode{.name = "first"}};
  const std::vector<Mode>& before = registry.rows();
  const Mode* first = before.data();
  EXPECT_TRUE(test::fails(Failure::usage, "taken", [&] { registry.add({.name = "FIRST"}); }));
  registry.add({.name = "second"});
  EXPECT_EQ(before.size(), 1);
  EXPECT_EQ(before.data(), first);
  EXPECT_EQ(registry.rows().back().name, "second");
}

// Each round adds the key to the block's first byte.
struct Adder {
  static constexpr std::size_t block_size = 8;

  Adder(ByteView key, unsigned rounds) : step(static_cast<std::uint8_t>(key[0] * rounds)) {}
  void encrypt(MutableBytes block) const { block[0] += step; }
  void decrypt(MutableBytes block) const { block[0] -= step; }

  std::uint8_t step;
};

std::vector<Kernel> adder_kernels(unsigned rounds) { return {scalar_kernel_of<Adder>(rounds)}; }

std::string message_of_added_rows() {
  add_cipher({.name = "adder",
              .block_size = 8,
              .key_size = 1,
              .known_answer = {"01", "0000000000000000", "0400000000000000"},
              .kernels = adder_kernels(4),
              .variants = {.keys = {{8, 4}}, .kernels = adder_kernels}});
  add_mode({.name = "chained", .padded = true, .run = run_chains});
  return to_hex(encrypt_message(
      {Scheme({"adder:rounds=3", "chained"}), Bytes{2}, Bytes(8), Padding::none}, Bytes(16)));
}

// In a process of its own, since other tests go through all the rows.
TEST(RegistryDeathTest, AnAddedCipherHasItsVariantsInAnAddedMode) {
  EXPECT_EXIT(_exit(message_of_added_rows() == "06000000000000000c00000000000000" ? 0 : 1),
              testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace counterchain
