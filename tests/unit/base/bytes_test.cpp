#include "common/base/bytes.hpp"

#include <gtest/gtest.h>

#include "common/base/error.hpp"
#include "common/base/secret.hpp"

namespace counterchain {
namespace {

TEST(Hex, TakesTheUsualSpellings) {
  for (const char* text : {"0aff", "0AFF", "0x0aFf", " 0a ff\n", "0a:ff", "0x0a 0xff"}) {
    EXPECT_EQ(from_hex(text), (Bytes{0x0a, 0xff})) << text;
  }
}

TEST(Hex, RefusesOtherText) {
  for (const char* text : {"0af", "0g", "a0x0"}) {
    EXPECT_THROW(from_hex(text), Error) << text;
  }
}

TEST(BigEndian, AdditionCarriesAndWraps) {
  Bytes number = from_hex("00ffffffffffffffff");
  add_big_endian(number, ~std::uint64_t{0});
  EXPECT_EQ(to_hex(number), "01fffffffffffffffe");
  number = from_hex("ffff");
  add_big_endian(number, 2);
  EXPECT_EQ(to_hex(number), "0001");
}

TEST(Bytes, AComparisonInConstantTimeSeesEveryByteAndTheSize) {
  for (const std::size_t size : {0, 1, 15, 16, 17, 32}) {
    const Bytes bytes(size, 7);
    EXPECT_TRUE(equal_in_constant_time(bytes, Bytes(size, 7))) << size;
    EXPECT_FALSE(equal_in_constant_time(bytes, Bytes(size + 1, 7))) << size;
    for (std::size_t at = 0; at < size; ++at) {
      Bytes other = bytes;
      other[at] ^= 0x80;
      EXPECT_FALSE(equal_in_constant_time(bytes, other)) << size << ", " << at;
    }
  }
}

}  // namespace
}  // namespace counterchain
