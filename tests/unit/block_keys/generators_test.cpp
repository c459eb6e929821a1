#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "common/base/gcrypt.hpp"
#include "common/base/names.hpp"
#include "common/crypto/block_keys/bkg.hpp"
#include "common/crypto/block_keys/logistic.hpp"
#include "common/crypto/cipher/cipher.hpp"
#include "tests/support/data.hpp"

namespace counterchain {
namespace {

constexpr std::size_t key_count = 50;

Bytes keys_of(const Generator& generator, ByteView key) {
  Secret state = generator.start(key);
  Bytes keys(key_count * block_key_size);
  generator.generate(key, state.writable(), keys);
  return keys;
}

// Compares a generator with a plain model of one of its steps, which is given the previous key.
template <typename Step>
void expect_steps(const Generator& generator, const Bytes& key, Step step) {
  Bytes expected;
  Bytes previous = key;
  for (std::size_t i = 0; i < key_count; ++i) {
    previous = step(previous);
    append(expected, previous);
  }
  EXPECT_EQ(keys_of(generator, key), expected) << to_hex(key);
}

std::vector<Bytes> sample_keys() {
  std::vector<Bytes> keys{Bytes(32, 0), Bytes(32, 0xff), Bytes(16, 0xff)};
  keys.back().resize(32);
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    keys.push_back(test::seeded_bytes(32, seed));
  }
  return keys;
}

TEST(Lorenz96, FollowsItsFormula) {
  for (const Bytes& key : sample_keys()) {
    expect_steps(find_named(generators(), "lorenz96", "generator"), key, [](const Bytes& k) {
      Bytes next(32);
      for (std::size_t i = 0; i < 32; ++i) {
        next[i] = static_cast<std::uint8_t>(
            (k[(i + 1) % 32] - k[(i + 30) % 32]) * k[(i + 31) % 32] - k[i] + 8);
      }
      return next;
    });
  }
}

TEST(Bkg, FollowsItsFormulaInBothForms) {
  require_gcrypt();
  Generator portable = bkg();
  portable.generate = generate_bkg_portably;
  for (const Bytes& key : sample_keys()) {
    const auto step = [&](const Bytes& previous) {
      Bytes message(32);
      for (std::size_t i = 0; i < 32; ++i) {
        message[i] = previous[(i + 1) % 32] ^ key[i];
      }
      Bytes next(32);
      gcry_md_hash_buffer(GCRY_MD_SHA256, next.data(), message.data(), message.size());
      return next;
    };
    expect_steps(bkg(), key, step);
    expect_steps(portable, key, step);
  }
}

TEST(Logistic, FollowsItsFormula) {
  for (const Bytes& key : sample_keys()) {
    Bytes folded(16);
    xor_bytes(ByteView(key).first(16), ByteView(key).last(16), folded);
    double x = std::ldexp(static_cast<double>(load_be64(folded.data()) >> 11 | 1), -53);
    const double r =
        3.99 + 0.01 * std::ldexp(static_cast<double>(load_be64(&folded[8]) >> 11), -53);
    expect_steps(logistic(), key, [&](Bytes next) {
      for (std::uint8_t& byte : next) {
        x = (r * x) * (1 - x);
        byte = static_cast<std::uint8_t>(std::fmod(std::floor(x * 1e16), 256));
      }
      return next;
    });
  }
}

TEST(Logistic, TakesAnExplicitXAndR) {
  Bytes bytes(2);
  // 1/4 goes to 3/16 and then to 39/256, and 1e16 is 2^16 * 5^16.
  EXPECT_EQ(logistic_bytes(0.25, 1, bytes), 39.0 / 256);
  EXPECT_EQ(bytes, Bytes({0, 0}));
  EXPECT_EQ(logistic_bytes(0x1p-50, 2, bytes), 0x1p-48 - 3 * 0x1p-98);
  EXPECT_EQ(bytes, Bytes({17, 35}));
}

TEST(Logistic, BringsAnImpossibleStateBackIntoRange) {
  using Limits = std::numeric_limits<double>;
  for (const double x : {-1.0, 1.5, Limits::infinity(), Limits::quiet_NaN()}) {
    Bytes state(8);
    store_le64(std::bit_cast<std::uint64_t>(x), state.data());
    Bytes keys(block_key_size);
    logistic().generate(test::seeded_bytes(32, 1), state, keys);
    const auto after = std::bit_cast<double>(load_le64(state.data()));
    EXPECT_TRUE(after >= 0 && after <= 1) << x;
  }
}

TEST(Generators, CarryOnFromTheirStateAtAnyCut) {
  const Bytes key = test::seeded_bytes(32, 7);
  for (const Generator& generator : generators()) {
    const Bytes whole = keys_of(generator, key);
    for (std::size_t cut = 0; cut <= whole.size(); cut += block_key_size) {
      Secret state = generator.start(key);
      ASSERT_EQ(state.size(), generator.state_size);
      Bytes keys(whole.size());
      generator.generate(key, state.writable(), MutableBytes(keys).first(cut));
      generator.generate(key, state.writable(), MutableBytes(keys).subspan(cut));
      EXPECT_EQ(keys, whole) << generator.name << " cut at " << cut;
    }
  }
}

TEST(Generators, ANewOneIsWeakUntilItSaysOtherwise) {
  EXPECT_EQ(Generator{.name = "new"}.weakness, Cipher().weakness);
  EXPECT_FALSE(Cipher().weakness.empty());
}

}  // namespace
}  // namespace counterchain
