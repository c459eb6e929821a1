#include "common/crypto/ghash/ghash.hpp"

#include <gtest/gtest.h>

#include "common/base/cpu.hpp"
#include "common/crypto/mode/message.hpp"
#include "tests/support/data.hpp"
#include "tests/support/guard_pages.hpp"

namespace counterchain::test {
namespace {

#ifdef __x86_64__
TEST(Ghash, EachWidthAgreesWithPlainArithmeticAtEverySizeBetweenGuards) {
  const CpuFeatures& cpu = cpu_features();
  if (!cpu.avx2 || !cpu.vpclmul) {
    GTEST_SKIP() << "this CPU lacks VPCLMULQDQ";
  }
  const Bytes data = seeded_bytes(400 * max_block_size, 1);
  const Bytes start = seeded_bytes(max_block_size, 2);
  const GuardPages pages(data.size());
  const gcm::Multiplier by_key(gcm::Element::load(data.data()));
  gcm::Element right = gcm::Element::load(start.data());
  for (std::size_t size = 0; size < data.size(); size += max_block_size) {
    for (const auto loop : {ghash_vpclmul, cpu.has_avx512() ? ghash_vpclmul512 : ghash_vpclmul}) {
      for (const Side side : {Side::start, Side::end}) {
        Bytes value = start;
        loop({data.data(), value.data()}, pages.copy(ByteView(data).first(size), side).data(),
             size / max_block_size);
        EXPECT_TRUE((gcm::Element::load(value.data()) ^ right).is_zero()) << size;
      }
    }
    right = by_key.times(right ^ gcm::Element::load(&data[size]));
  }
}
#endif

TEST(Ghash, WithoutALibrarysCipherItGivesThatLibrarysHash) {
  const Cipher& aes = Scheme().cipher();
  const Bytes data = seeded_bytes(100, 1);
  const ByteView key = ByteView(data).first(aes.key_size);
  const ByteView iv = ByteView(data).last(12);
  const gcm::HashKey hash_key(*select_kernel(aes, auto_kernel).make(key), iv);
  const auto share_by = [&](int algorithm) {
    gcm::Share share(algorithm, key, false, hash_key, iv);
    share.add(ByteView(data).first(32));
    share.add(ByteView(data).subspan(32));
    return share.finish();
  };
  EXPECT_TRUE((share_by(0) ^ share_by(aes.gcrypt_algorithm)).is_zero());
}

void expect_gcm_between_guards(MessageSettings settings, ByteView plaintext) {
  static const GuardPages first(32 * kibibyte);
  static const GuardPages second(32 * kibibyte);
  const Bytes expected = encrypt_message(settings, plaintext);
  for (const Kernel& kernel : settings.scheme.cipher().kernels) {
    settings.kernel = kernel.name;
    for (const Side side : {Side::start, Side::end}) {
      const MutableBytes message = first.room(expected.size(), side);
      encrypt_message(settings, second.copy(plaintext, side), message);
      ASSERT_TRUE(text_of(message) == text_of(expected)) << kernel.name << ' ' << plaintext.size();
      const MutableBytes out = side == Side::start ? message : second.room(plaintext.size(), side);
      ASSERT_TRUE(text_of(out.first(decrypt_message(settings, message, out))) ==
                  text_of(plaintext));
    }
    if (!kernel.one_pass) {
      return;
    }
  }
}

// From just under the least size for one pass, to more than the widest batch beyond it.
TEST(Ghash, GcmInOnePassAgreesWithTheScalarKernel) {
  const Bytes data = seeded_bytes(19 * kibibyte, 3);
  const std::array ciphers{"aes-128", "aes-192", "aes-256"};
  for (std::size_t size = 16 * kibibyte - 30, turn = 0; size < data.size(); size += 15, ++turn) {
    const Scheme scheme({ciphers[turn % 3], "gcm"});
    expect_gcm_between_guards({scheme, ByteView(data).first(scheme.cipher().key_size),
                               ByteView(data).last(12), Padding::none, scalar_kernel},
                              ByteView(data).first(size));
  }
}

}  // namespace
}  // namespace counterchain::test
