#include "common/format/segment/gmac/gmac.hpp"

#include <gtest/gtest.h>

#include <numeric>

#include "common/base/gcrypt.hpp"
#include "tests/support/data.hpp"

namespace counterchain {
namespace {

void expect_same_as_library(ByteView message, std::uint64_t seed) {
  const Bytes k1 = test::seeded_bytes(32, 2 * seed);
  const Bytes k2 = test::seeded_bytes(32, 2 * seed + 1);
  EXPECT_EQ(encrypted_gmac(k1, k2, message), library_gmac(k1, k2, message))
      << message.size() << " bytes";
}

// Test case 13 of the GCM specification has a zero key, a zero nonce and no data.
TEST(EncryptedGmac, IsThePublishedTagEncryptedUnderTheSecondKey) {
  const Bytes k2 = test::seeded_bytes(32, 1);
  for (const auto gmac : {encrypted_gmac, library_gmac}) {
    Tag tag = gmac(Bytes(32), k2, {});
    GcryptHandle(GCRY_CIPHER_AES256, GCRY_CIPHER_MODE_ECB, k2).decrypt(tag, tag);
    EXPECT_EQ(to_hex(tag), "530f8afbc74536b9a963b4f1c4cb738b");
  }
}

TEST(EncryptedGmac, AgreesWithTheLibraryAtEveryShortLengthAndAlignment) {
  const Bytes data = test::seeded_bytes(4 * kibibyte, 2);
  for (std::size_t size = 0; size < 3 * kibibyte; ++size) {
    expect_same_as_library(ByteView(data).subspan(size % 61, size), size);
  }
}

TEST(EncryptedGmac, AgreesWithTheLibraryOnWholeSegments) {
  for (const std::size_t size : {mebibyte - 1, mebibyte, mebibyte + 48}) {
    expect_same_as_library(test::seeded_bytes(size, 3), size);
    expect_same_as_library(Bytes(size, 0xff), size);
  }
}

TEST(EncryptedGmac, ATaggedPrefixIsFoundAtEveryLength) {
  const Bytes k1 = test::seeded_bytes(32, 1);
  const Bytes k2 = test::seeded_bytes(32, 2);
  std::vector<std::size_t> sizes(600);
  std::iota(sizes.begin(), sizes.end(), 0);
  sizes.insert(sizes.end(), {65'535, 65'536, mebibyte + 1});
  for (const std::size_t size : sizes) {
    Bytes bytes = test::seeded_bytes(size, size);
    append(bytes, library_gmac(k1, k2, bytes));
    append(bytes, test::seeded_bytes(size % 40, 3));
    EXPECT_EQ(find_tagged_prefix(k1, k2, bytes), size);
    bytes[size / 2] ^= 1;
    EXPECT_EQ(find_tagged_prefix(k1, k2, bytes), std::nullopt) << size;
  }
}

}  // namespace
}  // namespace counterchain
