#include "common/format/header/header.hpp"

#include <gtest/gtest.h>

#include "tests/support/data.hpp"
#include "tests/support/failure.hpp"

namespace counterchain::test {
namespace {

StoredHeader parse(ByteView bytes) {
  return read_header(
      [&](MutableBytes out) {
        const std::size_t count = std::min(out.size(), bytes.size());
        copy_bytes(bytes.first(count), out);
        bytes = bytes.subspan(count);
        return count;
      },
      "the file");
}

UserKey user_key(std::uint64_t seed) { return UserKey(Secret(seeded_bytes(32, seed))); }

Credentials passphrase(std::string_view text) {
  return {.passphrase = [text] { return Secret(bytes_of(text)); }, .cost = {8, 1}};
}

class Headers : public testing::Test {
 protected:
  Container reopen(const Credentials& credentials) const {
    return unlock(parse(encode_header(header, file_key)), credentials);
  }

  Secret file_key = Secret::random(file_key_size);
  Header header{
      .slots = wrap_file_key(
          file_key,
          {{user_key(1)}, {user_key(2).public_key()}, passphrase("sesame").passphrase, {8, 1}})};
};

TEST_F(Headers, EachSlotOpensTheSameKeys) {
  const Secret keys = reopen({{user_key(1)}}).keys.for_segment(Scheme(), 3, false);
  EXPECT_TRUE(reopen({{user_key(9), user_key(2)}}).keys.for_segment(Scheme(), 3, false) == keys);
  EXPECT_TRUE(reopen(passphrase("sesame")).keys.for_segment(Scheme(), 3, false) == keys);
}

TEST_F(Headers, AWrongKeyShowsTheFingerprintsWantedAndGiven) {
  for (const std::uint64_t seed : {1, 2, 9}) {
    EXPECT_TRUE(fails(Failure::wrong_key, to_hex(fingerprint_of(user_key(seed).public_key())),
                      [&] { reopen({{user_key(9)}}); }));
  }
  EXPECT_TRUE(fails(Failure::wrong_key, "wrong passphrase", [&] { reopen(passphrase("Sesame")); }));
}

TEST_F(Headers, ThePassphraseIsNotAskedForIfAKeyOpensTheFile) {
  int asked = 0;
  reopen({.keys = {user_key(1)}, .passphrase = [&] { return Secret(++asked); }});
  EXPECT_EQ(asked, 0);
}

TEST_F(Headers, UnknownKindsOfSlotAreSkipped) {
  header.slots.insert(header.slots.begin(), {"kyber", Bytes(9), header.slots[0].fingerprint});
  EXPECT_EQ(reopen({{user_key(1)}}).segment_size, default_segment_size);
}

TEST_F(Headers, AChangeUnderAFreshChecksumFailsTheHmac) {
  header.scheme.mode = "ecb";
  const Bytes forged = encode_header(header, Secret::random(file_key_size));
  EXPECT_TRUE(fails(Failure::damaged, "fails authentication",
                    [&] { unlock(parse(forged), {{user_key(1)}}); }));
}

TEST_F(Headers, LimitsAreEnforcedBeforeAnyWork) {
  const Header sound = header;
  for (const Argon2Cost cost : {Argon2Cost{1024 * 1024 + 1, 1}, Argon2Cost{8, 11}}) {
    header.slots.back().cost = cost;
    EXPECT_TRUE(fails(Failure::usage, "limits", [&] { reopen(passphrase("sesame")); }));
  }
  header = sound;
  header.slots.push_back(header.slots.back());
  EXPECT_TRUE(fails(Failure::damaged, "malformed", [&] { reopen(passphrase("sesame")); }));
  header = sound;
  for (const std::uint64_t size : {std::size_t{0}, std::size_t{1000}, max_segment_size + 16}) {
    header.segment_size = size;
    EXPECT_TRUE(fails(Failure::usage, "segment size", [&] { reopen({{user_key(1)}}); }));
  }
}

TEST_F(Headers, NearMissesNameTheirCause) {
  EXPECT_TRUE(
      fails(Failure::damaged, "age -d", [] { parse(bytes_of("age-encryption.org/v1\n")); }));
  EXPECT_TRUE(
      fails(Failure::damaged, "openssl enc -d", [] { parse(bytes_of("Salted__12345678")); }));
  Bytes bytes = encode_header(header, file_key);
  bytes[11] = 2;
  EXPECT_TRUE(fails(Failure::damaged, "format version 2", [&] { parse(bytes); }));
  std::erase(bytes, '\r');
  EXPECT_TRUE(fails(Failure::damaged, "text mode", [&] { parse(bytes); }));
  header.scheme.cipher = "threefish";
  EXPECT_TRUE(fails(Failure::usage, "threefish", [&] { reopen({{user_key(1)}}); }));
}

}  // namespace
}  // namespace counterchain::test
