#include "common/crypto/mode/message.hpp"

#include <gtest/gtest.h>

#include "tests/support/data.hpp"
#include "tests/support/failure.hpp"
#include "tests/support/known_answers.hpp"

namespace counterchain {
namespace {

using test::fails;
using test::seeded_bytes;

TEST(Message, EveryKnownAnswerHoldsOnEveryKernel) {
  for (const test::SchemeVector& row : test::scheme_vectors()) {
    const Scheme scheme(row.names);
    for (const Kernel& kernel : scheme.cipher().kernels) {
      SCOPED_TRACE(row.label + " on " + std::string(kernel.name));
      const MessageSettings settings{scheme, row.key, row.iv, row.padding_used(), kernel.name};
      EXPECT_EQ(encrypt_message(settings, row.plaintext), row.ciphertext);
      EXPECT_EQ(decrypt_message(settings, row.ciphertext), row.decrypted());

      Bytes storage(row.ciphertext.size() + 1);
      const MutableBytes misaligned = MutableBytes(storage).subspan(1);
      const MutableBytes body = misaligned.subspan(scheme.sizes().head);
      copy_bytes(row.plaintext, body);
      encrypt_message(settings, body.first(row.plaintext.size()), misaligned);
      EXPECT_EQ(copy_of(misaligned), row.ciphertext);
      EXPECT_EQ(copy_of(body.first(decrypt_message(settings, misaligned, body))), row.decrypted());
    }
  }
}

TEST(Message, AnOutputThatIsTooShortIsRefused) {
  const Bytes key = seeded_bytes(32, 1);
  const Bytes iv = seeded_bytes(16, 2);
  const MessageSettings settings{Scheme({.mode = "cbc"}), key, iv};
  const Bytes plaintext(32);
  const Bytes message = encrypt_message(settings, plaintext);
  Bytes out(message.size() - 1);
  EXPECT_TRUE(
      fails(Failure::usage, "needs 48", [&] { encrypt_message(settings, plaintext, out); }));
  EXPECT_TRUE(fails(Failure::usage, "needs 48", [&] { decrypt_message(settings, message, out); }));
}

TEST(Message, CounterChainMacCoversOnlyEachProcesssLastBlock) {
  const Bytes key = seeded_bytes(32, 1);
  const Bytes iv = seeded_bytes(16, 2);
  const MessageSettings settings{Scheme({.processes = 4}), key, iv, Padding::none};
  const Bytes message = encrypt_message(settings, seeded_bytes(20 * 16, 3));
  for (std::size_t block = 0; block < 22; ++block) {
    Bytes changed = message;
    changed[16 * block] ^= 1;
    const bool covered = block % 5 == 0 || block == 21;
    EXPECT_EQ(static_cast<bool>(
                  fails(Failure::damaged, "MAC", [&] { decrypt_message(settings, changed); })),
              covered)
        << block;
  }
}

TEST(Message, ModesWithATagRefuseAnyChange) {
  const Bytes key = seeded_bytes(32, 1);
  const Bytes iv = seeded_bytes(12, 2);
  for (const char* mode : {"ccm", "gcm", "ocb"}) {
    const MessageSettings settings{Scheme({.mode = mode}), key, iv};
    const Bytes message = encrypt_message(settings, seeded_bytes(21, 3));
    for (std::size_t at = 0; at < message.size(); ++at) {
      Bytes changed = message;
      changed[at] ^= 1;
      EXPECT_TRUE(fails(Failure::damaged, "tag", [&] { decrypt_message(settings, changed); }));
    }
  }
}

TEST(Message, LengthsThatAModeCannotTakeAreRefused) {
  const Bytes key(32);
  const Bytes iv(16);
  const MessageSettings cc{Scheme(), key, iv, Padding::none};
  EXPECT_TRUE(fails(Failure::usage, "empty", [&] { encrypt_message(cc, {}); }));
  EXPECT_TRUE(fails(Failure::usage, "whole number", [&] { encrypt_message(cc, Bytes(17)); }));
  EXPECT_TRUE(fails(Failure::damaged, "31 bytes", [&] { decrypt_message(cc, Bytes(31)); }));
  EXPECT_TRUE(fails(Failure::damaged, "MAC", [&] { decrypt_message(cc, Bytes(32)); }));

  const MessageSettings ccm{Scheme({.mode = "ccm"}), key, ByteView(iv).first(13)};
  EXPECT_EQ(encrypt_message(ccm, Bytes(65535)).size(), 65535 + 16);
  EXPECT_TRUE(fails(Failure::usage, "shorter IV", [&] { encrypt_message(ccm, Bytes(65536)); }));
}

TEST(Padding, OnlyWellFormedPkcs7IsRemoved) {
  EXPECT_EQ(padding_in(Padding::pkcs7, from_hex("0102030405030303"), 8), 3);
  EXPECT_EQ(padding_in(Padding::pkcs7, from_hex("0808080808080808"), 8), 8);
  for (const char* block : {"", "0102030405020303", "0000000000000000", "0909090909090909"}) {
    EXPECT_TRUE(fails(Failure::damaged, "padding",
                      [&] { padding_in(Padding::pkcs7, from_hex(block), 8); }));
  }
}

TEST(Scheme, NonsenseIsRefusedWithWhatWouldWork) {
  const auto refused = [](const SchemeNames& names, std::string_view words) {
    return fails(Failure::usage, words, [&] { std::ignore = Scheme(names); });
  };
  EXPECT_TRUE(refused({"des", "gcm"}, "aes-128"));
  EXPECT_TRUE(refused({"des", "ctr-triangular"}, "--mode cc"));
  EXPECT_TRUE(refused({"serpent", "cc", "bkg"}, "--mode ecb, ctr"));
  EXPECT_TRUE(refused({"aes-128", "ecb", "bkg"}, "aes-256"));
  EXPECT_TRUE(refused({"serpant"}, "did you mean serpent"));
  EXPECT_TRUE(refused({.processes = 0}, "1 to 16"));
  EXPECT_TRUE(refused({.processes = 17}, "1 to 16"));
  EXPECT_EQ(Scheme({"AES256", "CTR_Triangular"}).description(), "aes-256 in ctr-triangular");
}

TEST(Scheme, ExactlyTheListedPartsAreWeak) {
  for (const test::SchemeVector& row : test::scheme_vectors()) {
    const SchemeNames& names = row.names;
    const Scheme scheme(names);
    const bool weak = names.cipher.ends_with("des") || names.cipher == "speck-5r" ||
                      names.mode == "ecb" || names.block_keys != "none";
    EXPECT_EQ(!scheme.weaknesses().empty(), weak) << scheme.description();
  }
}

}  // namespace
}  // namespace counterchain
