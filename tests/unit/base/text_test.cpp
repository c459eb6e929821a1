#include "common/base/text.hpp"

#include <gtest/gtest.h>

#include "common/base/key_text.hpp"
#include "common/base/letters.hpp"
#include "common/base/units.hpp"
#include "tests/support/failure.hpp"

namespace counterchain::test {
namespace {

using std::string_view_literals::operator""sv;

std::string normalized(std::string_view raw) {
  return std::string(text_of(normalize_text(bytes_of(raw), "f").view()));
}

TEST(Text, ReadsTheSameWithAnyLineEndsAndWithAMark) {
  for (const std::string_view raw :
       {"\xc3\xa9\nx"sv, "\xc3\xa9\r\nx"sv, "\xc3\xa9\rx"sv, "\xef\xbb\xbf\xc3\xa9\r\nx"sv}) {
    EXPECT_EQ(normalized(raw), "\xc3\xa9\nx");
  }
  EXPECT_EQ(normalized(""), "");
  EXPECT_EQ(normalized("\xef\xbb\xbf"), "");
}

TEST(Text, AllButUtf8IsRefused) {
  // UTF-16 in its four forms, Latin-1, half a letter, an overlong one, a surrogate, and U+110000.
  for (const std::string_view raw :
       {"\xff\xfex\0"sv, "\xfe\xff\0x"sv, "x\0"sv, "\0x"sv, "caf\xe9\n"sv, "\xe2\x82"sv,
        "\xc0\xaf"sv, "\xed\xa0\x80"sv, "\xf4\x90\x80\x80"sv}) {
    EXPECT_TRUE(fails(Failure::usage, "f is not UTF-8 text", [&] { normalized(raw); }));
  }
}

TEST(Letters, OnlyPrintableOnesAreKept) {
  const std::string_view text = "\\é\x7f\xc2\x85😀\xef\xbf\xbf\x80\xf4\x90\x80\x80\xe2\x82";
  EXPECT_EQ(plain_text(text), "\\é???😀??????????");
  EXPECT_EQ(escaped_text(text), R"(\\é\x7f\xc2\x85😀\xef\xbf\xbf\x80\xf4\x90\x80\x80\xe2\x82)");
  EXPECT_EQ(visible_text(escaped_text(text)), escaped_text(text));
  EXPECT_EQ(code_of(letters_of(text).at(5)), U'😀');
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
