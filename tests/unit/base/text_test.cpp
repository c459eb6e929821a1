#include "common/base/text.hpp"

#include <gtest/gtest.h>

#include "common/base/key_text.hpp"
#include "common/base/units.hpp"
#include "tests/support/failure.hpp"

namespace counterchain::test {
namespace {

using std::string_view_literals::operator""sv;

std::string normalized(std::string_view raw) {
  return std::string(text_of(normalize_text(bytes_of(raw), "f").view()));
}

TEST(Text, ReadsTheSameHoweverItWasSaved) {
  for (const std::string_view raw :
       {"\xc3\xa9\nx"sv, "\xc3\xa9\r\nx"sv, "\xc3\xa9\rx"sv, "\xef\xbb\xbf\xc3\xa9\r\nx"sv,
        "\xff\xfe\xe9\0\r\0\n\0x\0"sv, "\xfe\xff\0\xe9\0\n\0x"sv, "\xe9\0\n\0x\0"sv,
        "\0\xe9\0\n\0x"sv}) {
    EXPECT_EQ(normalized(raw), "\xc3\xa9\nx");
  }
  EXPECT_EQ(normalized("\xfe\xff\xd8\x3d\xde\x00\x20\xac"sv), "\xf0\x9f\x98\x80\xe2\x82\xac");
  // Zeros, halves of a surrogate pair, and half a unit.
  for (const std::string_view raw : {"ab\0\0cd"sv, "\xff\xfe\x00\xd8"sv, "\xff\xfe\x00\xd8x\0"sv,
                                     "\xff\xfe\x00\xdcx\0"sv, "\xfe\xff\0x\x01"sv}) {
    EXPECT_TRUE(fails(Failure::usage, "not a text file", [&] { normalized(raw); }));
  }
}

TEST(Text, LinesLoseCommentsAndSpaces) {
  const Secret text(bytes_of("\n # all comment\n\t a#b \xc2\xa0# note\nlast"));
  const std::vector<TextLine> lines = content_lines(text);
  ASSERT_EQ(lines.size(), 2);
  EXPECT_EQ(lines[0].number, 3);
  EXPECT_EQ(lines[0].text, "a#b");
  EXPECT_EQ(lines[1].text, "last");
}

TEST(Sizes, TakeDecimalAndBinaryUnits) {
  for (const auto& [text, size] : {std::pair{"0", 0},
                                   {"7 B", 7},
                                   {"200kB", 200'000},
                                   {"2K", 2048},
                                   {"1.5 MiB", 1'572'864},
                                   {"1mb", 1'000'000},
                                   {"1g", 1 << 30}}) {
    EXPECT_EQ(parse_size(text, "it"), size) << text;
  }
  for (const char* text : {"", "-1", "1.5", "1,000", "1 Mbit", "nan", "1e3", "99999999999T"}) {
    EXPECT_TRUE(fails(Failure::usage, "it ", [&] { parse_size(text, "it"); })) << text;
  }
}

TEST(KeyText, AMistypedKeyOrOneOfAnotherKindIsRefused) {
  const PublicKey key{1, 2, 3};
  std::string text = public_key_to_text(KeyKind::recipient, key);
  EXPECT_EQ(public_key_from_text(KeyKind::recipient, text, "f"), key);
  EXPECT_TRUE(fails(Failure::usage, "holds a public key, not a secret key",
                    [&] { key_from_text(KeyKind::secret, text, "f"); }));
  EXPECT_TRUE(fails(Failure::usage, "not a node's public key",
                    [&] { key_from_text(KeyKind::node_public, text, "f"); }));
  text[40] = '1';
  EXPECT_TRUE(
      fails(Failure::usage, "mistyped", [&] { key_from_text(KeyKind::recipient, text, "f"); }));
}

}  // namespace
}  // namespace counterchain::test
