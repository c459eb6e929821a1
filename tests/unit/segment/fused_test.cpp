#include "common/format/segment/fused.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "common/base/cpu.hpp"
#include "common/format/segment/segment.hpp"
#include "tests/support/data.hpp"
#include "tests/support/failure.hpp"
#include "tests/support/guard_pages.hpp"

namespace counterchain {
namespace {

constexpr std::size_t block = 16;
// A block of each of sixteen chains.
constexpr std::size_t row = 16 * block;
constexpr std::size_t least_fused = 16 * kibibyte;

// One scheme under one set of keys, with the two-pass way to seal under them.
struct Sealer {
  explicit Sealer(const SchemeNames& names = {}, std::uint64_t seed = 1)
      : scheme(names), keys(test::seeded_bytes(segment_keys_size(scheme), seed)) {}

  MessageSettings settings(std::string_view kernel = auto_kernel) const {
    const std::size_t size = scheme.cipher().key_size;
    return {scheme, ByteView(keys).first(size),
            ByteView(keys).subspan(size, scheme.sizes().sealed_iv), Padding::pkcs7, kernel};
  }

  ByteView k1() const { return ByteView(keys).last(64).first(32); }
  ByteView k2() const { return ByteView(keys).last(32); }

  Bytes tagged(Bytes message) const {
    append(message, library_gmac(k1(), k2(), message));
    return message;
  }

  Bytes in_two_passes(ByteView plaintext) const {
    return tagged(encrypt_message(settings(), plaintext));
  }

  std::optional<std::size_t> open(ByteView sealed, MutableBytes out,
                                  std::string_view kernel = auto_kernel) const {
    return open_segment_in_scratch(scheme, kernel, keys, sealed, out);
  }

  // How many of two such segments it takes at once.
  std::size_t fuses(std::string_view kernel, ByteView plaintext) const {
    Bytes first(scheme.message_size(Padding::pkcs7, plaintext.size()));
    Bytes second = first;
    Tag tag{};
    return fused::encrypt(
        std::array{fused::Sealing{{settings(kernel), plaintext, first}, k1(), k2(), tag},
                   fused::Sealing{{settings(kernel), plaintext, second}, k1(), k2(), tag}});
  }

  Scheme scheme;
  Bytes keys;
};

ByteView sample_text(std::size_t size) {
  static const Bytes text = test::seeded_bytes(4 * mebibyte + 1, 7);
  return ByteView(text).first(size);
}

bool same_bytes(ByteView a, ByteView b) { return text_of(a) == text_of(b); }

void expect_sealed_and_opened(const Sealer& sealer, std::string_view kernel, ByteView text,
                              ByteView expected, test::Side side) {
  static const test::GuardPages first(5 * mebibyte);
  static const test::GuardPages second(5 * mebibyte);
  const std::size_t size = text.size();
  const MutableBytes sealed = first.room(expected.size(), side);
  wipe(sealed.data(), sealed.size());
  seal_segment(sealer.scheme, kernel, sealer.keys, second.copy(text, side), sealed);
  EXPECT_TRUE(same_bytes(sealed, expected));
  const MutableBytes opened = second.room(expected.size() - 3 * block, side);
  wipe(opened.data(), opened.size());
  EXPECT_EQ(sealer.open(sealed, opened, kernel), size);
  EXPECT_TRUE(same_bytes(opened.first(size), text));
  EXPECT_TRUE(same_bytes(sealed, expected));

  // In place, at any alignment.
  const MutableBytes moved =
      first.room(size % 61 + expected.size(), test::Side::start).last(expected.size());
  copy_bytes(expected, moved);
  const MutableBytes body = moved.subspan(block, opened.size());
  EXPECT_EQ(sealer.open(moved, body, kernel), size);
  EXPECT_TRUE(same_bytes(body.first(size), text));
  wipe(moved.data(), block);
  wipe(&body[size], moved.size() - block - size);
  seal_segment(sealer.scheme, kernel, sealer.keys, body.first(size), moved);
  EXPECT_TRUE(same_bytes(moved, expected));
}

// Beside one of its size under other keys, and then a shorter one.
void expect_sealed_in_a_pair(const Sealer& sealer, std::string_view kernel, ByteView text,
                             ByteView expected) {
  static const test::GuardPages pages(5 * mebibyte);
  const Sealer other(sealer.scheme.names(), text.size() + 1);
  const ByteView other_text = sample_text(text.size() + 1).last(text.size());
  const ByteView shorter = text.first(text.size() / 8 * 7);
  std::array sealed{Bytes(expected.size()), Bytes(expected.size()),
                    Bytes(sealed_segment_size(other.scheme, shorter.size()))};
  seal_segments(sealer.scheme, kernel,
                std::array{SegmentToSeal{other.keys, other_text, sealed[0]},
                           SegmentToSeal{sealer.keys, pages.copy(text, test::Side::end), sealed[1]},
                           SegmentToSeal{other.keys, shorter, sealed[2]}});
  EXPECT_TRUE(same_bytes(sealed[0], other.in_two_passes(other_text)));
  EXPECT_TRUE(same_bytes(sealed[1], expected));
  EXPECT_TRUE(same_bytes(sealed[2], other.in_two_passes(shorter)));
}

void expect_same_as_two_passes(std::size_t size, const SchemeNames& names = {}) {
  const Sealer sealer(names, size);
  const Bytes expected = sealer.in_two_passes(sample_text(size));
  for (const Kernel& kernel : sealer.scheme.cipher().kernels) {
    SCOPED_TRACE(testing::Message() << size << " bytes, " << names.cipher << ", " << names.processes
                                    << ", " << kernel.name);
    if (kernel.seals_pairs) {
      expect_sealed_in_a_pair(sealer, kernel.name, sample_text(size), expected);
    } else if (kernel.one_pass) {
      expect_sealed_and_opened(sealer, kernel.name, sample_text(size), expected, test::Side::start);
      expect_sealed_and_opened(sealer, kernel.name, sample_text(size), expected, test::Side::end);
    }
  }
}

bool cpu_can_fuse() {
  const CpuFeatures& cpu = cpu_features();
  return cpu.aes && cpu.vaes && cpu.avx2 && cpu.pclmul && cpu.vpclmul;
}

class Fused : public testing::Test {
 protected:
  void SetUp() override {
    if (!cpu_can_fuse()) {
      GTEST_SKIP() << "this CPU lacks VAES or VPCLMULQDQ";
    }
  }
};

TEST(Fusing, AppliesToLargeSegmentsOfAesInCcOnVaes) {
  const auto applies = [](const SchemeNames& names, std::string_view kernel, std::size_t size) {
    const Sealer sealer(names);
    Bytes message(sealer.scheme.message_size(Padding::pkcs7, size));
    Bytes body(message.size());
    const MessageSettings settings = sealer.settings(kernel);
    const bool seals = sealer.fuses(kernel, sample_text(size)) != 0;
    encrypt_message(settings, sample_text(size), message);
    return std::pair(seals,
                     fused::decrypt(settings, sealer.k1(), sealer.k2(), message, body).has_value());
  };
  const bool can = cpu_can_fuse();
  for (const char* cipher : {"aes-128", "aes-192", "aes-256"}) {
    EXPECT_EQ(applies({cipher}, auto_kernel, least_fused), std::pair(can, can));
  }
  EXPECT_EQ(applies({.processes = 3}, auto_kernel, least_fused), std::pair(false, can));
  EXPECT_EQ(applies({}, can ? "VAES" : auto_kernel, least_fused), std::pair(can, can));
  const std::pair neither(false, false);
  EXPECT_EQ(applies({}, auto_kernel, 1000), neither);
  EXPECT_EQ(applies({"serpent"}, auto_kernel, least_fused), neither);
  EXPECT_EQ(applies({.mode = "cbc"}, auto_kernel, least_fused), neither);
  for (const Kernel& kernel : Scheme().cipher().kernels) {
    const bool has_it = can && kernel.name.starts_with("vaes");
    EXPECT_EQ(applies({}, kernel.name, least_fused), std::pair(has_it, has_it)) << kernel.name;
    EXPECT_EQ(Sealer().fuses(kernel.name, sample_text(least_fused)) == 2,
              kernel.name == "vaes512x2");
  }
  EXPECT_EQ(applies({"aes-256:rounds=13"}, auto_kernel, least_fused), neither);
}

TEST_F(Fused, SurvivesANewFirstKernelAndAnotherNameForItsOwn) {
  Cipher cipher = Scheme().cipher();
  cipher.name = "aes-with-a-new-kernel";
  cipher.kernels.front().name = "renamed";
  cipher.kernels.insert(cipher.kernels.begin(),
                        {.name = "new", .make = cipher.kernels.back().make});
  add_cipher(cipher);

  const Sealer sealer({std::string(cipher.name)});
  ASSERT_EQ(select_kernel(sealer.scheme.cipher(), auto_kernel).name, "new");
  const auto takes_one_pass = [&](std::string_view kernel) {
    return sealer.fuses(kernel, sample_text(least_fused)) != 0;
  };
  EXPECT_TRUE(takes_one_pass(auto_kernel));
  EXPECT_TRUE(takes_one_pass("renamed"));
  EXPECT_FALSE(takes_one_pass("new"));
  expect_same_as_two_passes(least_fused, sealer.scheme.names());
}

// That is every length of the last chain, of the last batch and of the padding.
TEST_F(Fused, MatchesTwoPassesAtEveryBlockCountAroundTheSmallestSize) {
  for (std::size_t size = least_fused - row; size < least_fused + 9 * row; size += block - 1) {
    expect_same_as_two_passes(size);
  }
  for (const std::size_t size : {0UL, 1UL, block, row, least_fused - 1, least_fused}) {
    expect_same_as_two_passes(size);
  }
}

TEST_F(Fused, MatchesTwoPassesAtEveryStaggerOfTheChains) {
  for (const std::size_t aliased : {128, 256, 1024, 1152}) {
    for (std::size_t share = aliased - 4; share <= aliased + 4; ++share) {
      // The last chain is as short, then as long, as it can be.
      expect_same_as_two_passes((share - 1) * row);
      expect_same_as_two_passes(share * row - 1);
    }
  }
}

TEST_F(Fused, MatchesTwoPassesOnWholeSegmentsWithEachKeySize) {
  for (const char* cipher : {"aes-128", "aes-192", "aes-256"}) {
    for (const std::size_t size : {least_fused + 77, 64 * kibibyte, mebibyte}) {
      expect_same_as_two_passes(size, {cipher});
    }
  }
  expect_same_as_two_passes(4 * mebibyte);
}

TEST_F(Fused, MatchesTwoPassesWithFewerProcesses) {
  for (unsigned processes = 1; processes < max_processes; ++processes) {
    expect_same_as_two_passes(least_fused + 100 * processes, {.processes = processes});
  }
}

// A shorter way for a wrong MAC would show by its time whether a forged one is right.
TEST_F(Fused, DecryptsAndHashesWhateverTheMac) {
  for (const unsigned processes : {1U, max_processes}) {
    const Sealer sealer({.processes = processes});
    const Bytes sound = encrypt_message(sealer.settings(), sample_text(least_fused));
    for (const std::size_t from_end : {1UL, block + 1}) {
      Bytes message = sound;
      message[message.size() - from_end] ^= 1;
      const fused::Decrypted refused{library_gmac(sealer.k1(), sealer.k2(), message), false};
      for (const Kernel& kernel : sealer.scheme.cipher().kernels) {
        SCOPED_TRACE(testing::Message() << kernel.name << ", " << processes);
        Bytes out(message.size());
        EXPECT_EQ(
            fused::decrypt(sealer.settings(kernel.name), sealer.k1(), sealer.k2(), message, out),
            kernel.one_pass ? std::optional(refused) : std::nullopt);
        out.resize(least_fused);
        EXPECT_EQ(std::ranges::equal(out, sample_text(least_fused)), kernel.one_pass);
      }
    }
  }
}

TEST(Scratch, OpensAnAuthenticSegmentWhoseHeadIsAnotherWriters) {
  const Bytes sealed = Sealer({.processes = 5}).in_two_passes(sample_text(2 * least_fused));
  Bytes out(sealed.size());
  EXPECT_EQ(Sealer().open(sealed, out), 2 * least_fused);
  EXPECT_TRUE(same_bytes(ByteView(out).first(2 * least_fused), sample_text(2 * least_fused)));
}

void expect_refused(const Sealer& sealer, Bytes sealed) {
  Bytes out(sealed.size(), 0xaa);
  EXPECT_EQ(open_segment(sealer.scheme, auto_kernel, sealer.keys, sealed, out), std::nullopt);
  EXPECT_TRUE(same_bytes(out, Bytes(out.size(), 0xaa)));
  EXPECT_EQ(sealer.open(sealed, out), std::nullopt);
  EXPECT_TRUE(same_bytes(out, Bytes(out.size())));

  const MutableBytes body = MutableBytes(sealed).subspan(std::min(block, sealed.size()));
  EXPECT_EQ(sealer.open(sealed, body), std::nullopt);
  EXPECT_TRUE(same_bytes(body, Bytes(body.size())));
}

TEST(Scratch, AForgeryLeavesZerosAndOpenSegmentLeavesItsOutputAlone) {
  const Sealer sealer;
  for (const std::size_t size : {100UL, least_fused + 100}) {
    const Bytes sealed = sealer.in_two_passes(sample_text(size));
    // Each byte of the head, the padding and the block before, the trailer and the tag, and one
    // of every other block.
    for (std::size_t at = 0; at < sealed.size(); ++at) {
      if (at < 2 * block || at >= sealed.size() - 4 * block || at % block == at / block % block) {
        SCOPED_TRACE(at);
        Bytes forged = sealed;
        forged[at] ^= static_cast<std::uint8_t>(1 << at % 8);
        expect_refused(sealer, std::move(forged));
      }
    }
  }
}

TEST(Scratch, ACutOrExtendedSegmentLeavesZeros) {
  const Sealer sealer;
  const Bytes sealed = sealer.in_two_passes(sample_text(2 * least_fused));
  const std::size_t whole = sealed.size();
  for (const std::size_t size :
       {0UL, 15UL, 48UL, whole - block, whole - 1, whole + 1, whole + block}) {
    SCOPED_TRACE(size);
    Bytes changed = sealed;
    changed.resize(size);
    expect_refused(sealer, changed);
  }
}

TEST(Scratch, OnlyAnAuthenticSegmentHasItsPaddingOrMacReported) {
  const Sealer sealer;
  MessageSettings unpadded = sealer.settings();
  unpadded.padding = Padding::none;
  const Bytes bad_padding = encrypt_message(unpadded, Bytes(2 * least_fused, 0xff));
  Bytes bad_mac = encrypt_message(sealer.settings(), sample_text(2 * least_fused));
  bad_mac.back() ^= 1;
  for (const auto& [message, words] : {std::pair(bad_padding, "PKCS#7"), {bad_mac, "MAC"}}) {
    Bytes sealed = sealer.tagged(message);
    Bytes out(sealed.size(), 0xaa);
    EXPECT_TRUE(test::fails(Failure::damaged, words, [&] { sealer.open(sealed, out); }));
    EXPECT_TRUE(same_bytes(out, Bytes(out.size())));
    sealed.back() ^= 1;
    expect_refused(sealer, sealed);
  }
}

TEST(Scratch, RefusesAnOutputThatIsTooSmall) {
  const Sealer sealer;
  const Bytes sealed = sealer.in_two_passes(sample_text(least_fused));
  Bytes out(least_fused + block - 1);
  EXPECT_TRUE(test::fails(Failure::usage, "room", [&] { sealer.open(sealed, out); }));
}

}  // namespace
}  // namespace counterchain
