#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "common/crypto/mode/keyed_scheme.hpp"
#include "common/crypto/mode/message.hpp"
#include "tests/support/data.hpp"
#include "tests/support/failure.hpp"
#include "tests/support/library_aead.hpp"

namespace counterchain {
namespace {

// Runs a body in place, in pieces of that size, and returns the tag. Any that can are shuffled.
Bytes tag_from_pieces(const MessageSettings& settings, Direction direction, ByteView data,
                      MutableBytes body, std::size_t piece_size) {
  KeyedScheme keyed(settings.scheme, settings.key, settings.kernel);
  Layout layout = keyed.plan_encryption(settings.iv, body.size());
  keyed.associate(layout, data);
  Secret& state = layout.spans[0].state;
  const bool anywhere = keyed.scheme().cut_when_gathering(direction) == Cut::anywhere;
  std::vector<Secret> ends;
  do {
    const MutableBytes piece = body.first(std::min(piece_size, body.size()));
    body = body.subspan(piece.size());
    const Span span{piece, piece, (anywhere ? ends.emplace_back(state) : state).writable()};
    EXPECT_TRUE(keyed.run(direction, {&span, 1}));
    if (anywhere) {
      keyed.skip(state.writable(), piece.size(), {});
    }
  } while (!body.empty());
  std::ranges::shuffle(ends, std::mt19937_64(piece_size));
  if (anywhere) {
    state = {};
  }
  for (const Secret& ended : ends) {
    keyed.gather(state, ended);
  }
  return keyed.join(layout);
}

TEST(Tags, PiecesInAnyOrderOnEveryKernelMatchLibgcrypt) {
  std::uint64_t seed = 0;
  for (const char* mode : {"ccm", "gcm", "ocb"}) {
    for (const char* cipher : {"aes-128", "aes-192", "aes-256", "serpent"}) {
      const Scheme scheme({cipher, mode});
      const Sizes sizes = scheme.sizes();
      for (const Kernel& kernel : scheme.cipher().kernels) {
        for (const std::size_t size : {0, 1, 16, 255, 4080, 4096, 4113, 8192, 30001, 65519}) {
          std::mt19937_64 draw(++seed);
          // libgcrypt's ocb takes no shorter one.
          const std::size_t least_iv = std::max<std::size_t>(sizes.least_iv, 8);
          const Bytes iv =
              test::seeded_bytes(least_iv + draw() % (sizes.most_iv - least_iv + 1), draw());
          const Bytes key = test::seeded_bytes(scheme.cipher().key_size, draw());
          // ccm writes the size of the longest in another way.
          const std::array data_sizes{0UL, 16UL, draw() % 100, draw() % 5000, 0xfeff + draw() % 2};
          const Bytes data = test::seeded_bytes(data_sizes[draw() % data_sizes.size()], draw());
          const Bytes plaintext = test::seeded_bytes(size, draw());
          SCOPED_TRACE(testing::Message()
                       << scheme.description() << " " << kernel.name << " " << seed);

          const MessageSettings settings{scheme, key, iv, Padding::none, kernel.name};
          Bytes body = plaintext;
          const Bytes tag =
              tag_from_pieces(settings, Direction::encrypt, data, body, 16 * (1 + draw() % 700));
          Bytes message = body;
          append(message, tag);
          ASSERT_TRUE(message == test::library_message(scheme, key, iv, data, plaintext));
          ASSERT_EQ(
              tag_from_pieces(settings, Direction::decrypt, data, body, 16 * (1 + draw() % 700)),
              tag);
          ASSERT_TRUE(body == plaintext);
        }
      }
    }
  }
}

// The last check of RFC 7253's appendix A, which encrypts 384 messages of up to 127 bytes.
TEST(Tags, OcbGivesTheRfcsAnswers) {
  for (const auto& [cipher, answer] : {std::pair{"aes-128", "67e944d23256c5e0b6c61fa22fdf1ea2"},
                                       {"aes-192", "f673f2c3e7174aae7bae986ca9f29e17"},
                                       {"aes-256", "d90eb8e9c977c88b79dd793d7ffa161c"}}) {
    const Scheme scheme({cipher, "ocb"});
    Bytes key(scheme.cipher().key_size);
    key.back() = 128;
    Bytes nonce(12);
    const auto encrypt = [&](ByteView data, Bytes body) {
      add_big_endian(nonce, 1);
      append(body, tag_from_pieces({scheme, key, nonce}, Direction::encrypt, data, body, 32));
      return body;
    };
    Bytes all;
    for (Bytes zeros; zeros.size() < 128; zeros.push_back(0)) {
      append(all, encrypt(zeros, zeros));
      append(all, encrypt({}, zeros));
      append(all, encrypt(zeros, {}));
    }
    EXPECT_EQ(to_hex(encrypt(all, {})), answer);
  }
}

ReadAt reader_of(const Bytes& message) {
  return [&message](std::uint64_t offset, MutableBytes out) {
    copy_bytes(ByteView(message).subspan(offset, out.size()), out);
  };
}

TEST(Tags, LibgcryptsWholeMessagesOpenWithEveryIvSize) {
  const Bytes key = test::seeded_bytes(32, 1);
  const Bytes plaintext = test::seeded_bytes(5001, 2);
  for (const char* mode : {"ccm", "gcm"}) {
    const Scheme scheme({.mode = mode});
    for (std::size_t size = scheme.sizes().least_iv; size <= scheme.sizes().most_iv; ++size) {
      SCOPED_TRACE(testing::Message() << mode << " " << size);
      const Bytes iv = test::seeded_bytes(size, 3);
      const Bytes message = test::library_message(scheme, key, iv, {}, plaintext);
      EXPECT_TRUE(decrypt_message({scheme, key, iv}, message) == plaintext);

      KeyedScheme keyed(scheme, key);
      Layout layout = keyed.plan_decryption(iv, plaintext.size(), reader_of(message));
      Bytes body(plaintext.size());
      const Span span{ByteView(message).first(body.size()), body, layout.spans[0].state.writable()};
      EXPECT_TRUE(keyed.run(Direction::decrypt, {&span, 1}) && body == plaintext);
    }
  }
}

TEST(Tags, AKeyedSchemeRefusesAForgeryAheadUnlessToldNotTo) {
  const Bytes key = test::seeded_bytes(32, 1);
  for (const Mode& mode : modes()) {
    if (!mode.has_tag) {
      continue;
    }
    SCOPED_TRACE(mode.name);
    const Scheme scheme({.mode = std::string(mode.name)});
    const Bytes iv = test::seeded_bytes(scheme.sizes().sealed_iv, 2);
    Bytes message = encrypt_message({scheme, key, iv}, Bytes(70'000));
    message[69'000] ^= 1;
    const std::uint64_t size = scheme.body_size(message.size());
    KeyedScheme keyed(scheme, key);
    EXPECT_TRUE(test::fails(Failure::damaged, "tag",
                            [&] { keyed.plan_decryption(iv, size, reader_of(message)); }));

    std::size_t bytes_read = 0;
    keyed.plan_unchecked_decryption(iv, size, [&](std::uint64_t offset, MutableBytes out) {
      reader_of(message)(offset, out);
      bytes_read += out.size();
    });
    EXPECT_EQ(bytes_read, scheme.sizes().head);
    // Pieces that are skipped to and not gathered would give a wrong tag.
    EXPECT_NE(scheme.cut(Direction::encrypt), Cut::anywhere);
  }
}

TEST(Tags, GcmEndsBeforeItsCounterWouldWrap) {
  constexpr std::uint64_t most = (std::uint64_t{1} << 36) - 32;
  KeyedScheme keyed(Scheme({.mode = "gcm"}), Bytes(32));
  EXPECT_TRUE(
      test::fails(Failure::usage, "64 GiB", [&] { keyed.plan_encryption(Bytes(12), most + 1); }));
  Secret state = keyed.plan_encryption(Bytes(12), unknown_size).spans[0].state;
  keyed.skip(state.writable(), most, {});
  Bytes byte(1);
  const Span span{byte, byte, state.writable()};
  EXPECT_TRUE(test::fails(Failure::usage, "64 GiB",
                          [&] { std::ignore = keyed.run(Direction::encrypt, {&span, 1}); }));
}

}  // namespace
}  // namespace counterchain
