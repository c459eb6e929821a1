#include <gmock/gmock.h>

#include <future>

#include <algorithm>
#include "common/crypto/cipher/variants.hpp"
#include "tests/support/failure.hpp"

namespace counterchain {
namespace {

using testing::ElementsAre;

std::vector<const Cipher*> every_variant() {
  std::vector<const Cipher*> all;
  for (const Cipher& row : ciphers()) {
    for (const KeyForm& key : row.variants.keys) {
      for (unsigned rounds = row.variants.least_rounds; rounds <= key.most_rounds; ++rounds) {
        all.push_back(&cipher_named(Variant{&row, &key, rounds}.name()));
      }
    }
  }
  return all;
}

TEST(VariantNames, HaveOneSpelling) {
  EXPECT_EQ(cipher_named("SPECK:Rounds=07:key=256").name, "speck:key=256:rounds=7");
  EXPECT_EQ(&cipher_named("speck:rounds=7:key=256"), &cipher_named("speck:key=256:rounds=7"));
  EXPECT_EQ(cipher_named("speck:key=256:rounds=34").name, "speck:key=256");
  EXPECT_EQ(cipher_named("speck:key=256:rounds=32").name, "speck:key=256:rounds=32");
  EXPECT_EQ(cipher_named("speck5r:rounds=5:key=192").name, "speck-5r:key=192");
  EXPECT_EQ(&cipher_named("speck:rounds=32:key=128"), &cipher_named("speck"));
  EXPECT_EQ(&cipher_named("AES_128:rounds=10"), &ciphers().front());
}

TEST(VariantNames, RangesExpandInOrder) {
  EXPECT_THAT(ciphers_in_range("des:rounds=14..16"),
              ElementsAre("des:rounds=14", "des:rounds=15", "des"));
  EXPECT_THAT(ciphers_in_range("speck:key=128..256"),
              ElementsAre("speck", "speck:key=192", "speck:key=256"));
  EXPECT_THAT(ciphers_in_range("speck-5r:rounds=5..6:key=192..256"),
              ElementsAre("speck-5r:key=192", "speck-5r:key=192:rounds=6", "speck-5r:key=256",
                          "speck-5r:key=256:rounds=6"));
  EXPECT_THAT(ciphers_in_range("3DES"), ElementsAre("3des"));
}

TEST(VariantNames, BadParametersAreRefusedWithWhatWouldWork) {
  for (const auto& [name, words] : std::initializer_list<std::pair<const char*, const char*>>{
           {"speck:rounds=33", "from 1 to 32"},
           {"speck:rounds=0", "from 1 to 32"},
           {"speck:rounds=-7", "from 1 to 32"},
           {"speck:rounds=1-2", "from 1 to 32"},
           {"speck:rounds=4294967303", "from 1 to 32"},
           {"speck:rounds", "from 1 to 32"},
           {"speck:rounds=4..", "from 1 to 32"},
           {"speck:rounds=4..6..8", "from 1 to 32"},
           {"speck:key=192:rounds=34", "from 1 to 33"},
           {"speck:key=128..256:rounds=33", "from 1 to 32"},
           {"speck-5r:rounds=1", "from 2 to 32"},
           {"aes-192:rounds=13", "from 1 to 12"},
           {"speck:key=64", "128, 192, 256 bits, not '64'"},
           {"speck:key=000102030405060708090a0b0c0d0e0f", "256 bits\n"},
           {"speck:rounds=12..4", "backwards"},
           {"speck:key=256..128", "backwards"},
           {"speck:rounds=4:rounds=4", "twice"},
           {"speck:", "key=256:rounds=1..34"},
           {"des:round=4", "des takes rounds=1..16"},
           {"aes-128:key=128", "no parameter 'key'"},
           {"3des:rounds=4", "3des takes no parameters"},
           {"spek:rounds=4", "did you mean speck?"},
           {"speck:rounds=4..12", "names 9 ciphers"}}) {
    EXPECT_TRUE(test::fails(Failure::usage, words, [name = name] { cipher_named(name); })) << name;
  }
}

TEST(VariantNames, ThreadsGetTheSameCiphersAndTheTableKeepsItsRows) {
  const std::size_t rows = ciphers().size();
  auto other = std::async(std::launch::async, every_variant);
  const std::vector<const Cipher*> ours = every_variant();
  EXPECT_EQ(ours, other.get());
  EXPECT_EQ(ciphers().size(), rows);
}

TEST(VariantNames, NoneReachesLibgcryptAndOnlyWholeSpeckIsSound) {
  for (const Cipher* cipher : every_variant()) {
    const Cipher& row = cipher_named(variant_of(*cipher).value().family->name);
    if (cipher != &row) {
      EXPECT_EQ(cipher->gcrypt_algorithm, 0) << cipher->name;
      EXPECT_EQ(cipher->weakness.empty(),
                cipher->name == "speck:key=192" || cipher->name == "speck:key=256")
          << cipher->name;
      EXPECT_EQ(!cipher->kernels.front().key_per_block, !row.kernels.front().key_per_block)
          << cipher->name;
      for (const Kernel& kernel : row.kernels) {
        EXPECT_EQ(std::ranges::count(cipher->kernels, kernel.name, &Kernel::name),
                  kernel.name == "libgcrypt" || kernel.seals_pairs ? 0 : 1)
            << cipher->name << ' ' << kernel.name;
      }
    }
  }
}

TEST(VariantSelfTest, EveryKernelOfEveryVariantPasses) {
  for (const Cipher* cipher : every_variant()) {
    for (const Kernel& kernel : cipher->kernels) {
      EXPECT_EQ(&select_kernel(*cipher, kernel.name), &kernel) << cipher->name;
    }
  }
}

TEST(VariantSelfTest, AKernelWithAnotherNumberOfRoundsIsRefused) {
  // A verdict is kept by the kernel's address.
  static Cipher wrong = cipher_named("speck:rounds=7");
  wrong.kernels.insert(wrong.kernels.begin(), cipher_named("speck:rounds=8").kernels.front());
  EXPECT_TRUE(test::fails(Failure::workers, "self-test",
                          [&] { select_kernel(wrong, wrong.kernels.front().name); }));
  EXPECT_EQ(&select_kernel(wrong, auto_kernel), &wrong.kernels[1]);
}

}  // namespace
}  // namespace counterchain
