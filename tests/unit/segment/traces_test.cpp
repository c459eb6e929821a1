// What the kernels leave on the stack, and in the registers that a signal would save there.
#include <gtest/gtest.h>
#include <pthread.h>

#include <csignal>

#include "common/crypto/cipher/aes/x86.hpp"
#include "common/format/segment/gmac/gmac.hpp"
#include "common/format/segment/segment.hpp"
#include "tests/support/data.hpp"

namespace counterchain::test {
namespace {

#if defined(__x86_64__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
// The whole stack of a thread that has done the work, and has then taken a signal further down.
Bytes stack_after(std::function<void()> work) {
  // Always at one address, so that the frames of two runs coincide.
  alignas(4096) static std::array<std::uint8_t, 512 * kibibyte> stack;
  stack.fill(0);
  const auto run = [](void* what) -> void* {
    // Closer to the thread's start, the work's frames would be overwritten by its end.
    const auto lower = [](void* function, std::size_t distance) __attribute__((noinline)) {
      asm volatile("" : : "r"(alloca(distance)) : "memory");
      function == nullptr ? void(raise(SIGUSR2))
                          : (*static_cast<std::function<void()>*>(function))();
    };
    lower(what, 32 * kibibyte);
    lower(nullptr, 256 * kibibyte);
    return nullptr;
  };
  const auto before = signal(SIGUSR2, [](int) {});
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, stack.data(), stack.size());
  pthread_t thread{};
  EXPECT_EQ(pthread_create(&thread, &attributes, run, &work), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  signal(SIGUSR2, before);
  return copy_of(stack);
}

std::vector<Kernel> vector_kernels_of(const Cipher& cipher) {
  std::vector<Kernel> kernels = cipher.kernels;
  std::erase_if(kernels, [](const Kernel& kernel) {
    return kernel.name == "scalar" || kernel.name == "libgcrypt";
  });
  return kernels;
}

// The round keys, and GHASH's key in the form that POLYVAL takes, whose lowest byte may differ.
std::vector<Bytes> secrets_in(const Kernel& kernel, ByteView keys) {
  std::vector<Bytes> secrets;
  for (const ByteView key : {keys.first(32), keys.last(64).first(32), keys.last(32)}) {
    const auto keyed = kernel.make(key);
    const auto& expanded = dynamic_cast<const aes::ExpandedAes&>(*keyed);
    for (std::size_t round = 0; round <= aes::max_rounds; ++round) {
      secrets.push_back(copy_of(expanded.encryption().key[round]));
      secrets.push_back(copy_of(expanded.decryption().key[round]));
    }
    Bytes hash_key(16);
    keyed->encrypt_blocks(hash_key, hash_key);
    Bytes doubled(8);
    store_le64(load_be64(&hash_key[8]) << 1, doubled.data());
    secrets.push_back(copy_of(ByteView(doubled).last(7)));
  }
  return secrets;
}

void expect_no_traces(const Kernel& kernel, const Scheme& scheme, std::size_t size) {
  const Bytes keys = seeded_bytes(segment_keys_size(scheme), size);
  const Bytes plaintext = seeded_bytes(size, 1);
  Bytes sealed(sealed_segment_size(scheme, size));
  Bytes other = sealed;
  const auto seal = [&] {
    seal_segments(
        scheme, kernel.name,
        std::array{SegmentToSeal{keys, plaintext, sealed}, SegmentToSeal{keys, plaintext, other}});
  };
  const auto open = [&] {
    EXPECT_TRUE(open_segment_in_scratch(scheme, kernel.name, keys, sealed, other));
  };
  // The first calls run self-tests, and the loader.
  seal();
  open();
  for (const Bytes& stack : {stack_after(seal), stack_after(open)}) {
    for (const Bytes& secret : secrets_in(kernel, keys)) {
      EXPECT_EQ(text_of(stack).find(text_of(secret)), std::string_view::npos)
          << kernel.name << ", " << scheme.description() << ", " << size << " bytes";
    }
  }
}

TEST(Traces, TheSearchFindsWhatIsLeft) {
  const Bytes secret = seeded_bytes(16, 1);
  const Bytes stack = stack_after([&] {
    std::array<std::uint8_t, 16> copy{};
    copy_bytes(secret, copy);
    asm volatile("" : : "m"(copy));
  });
  EXPECT_NE(text_of(stack).find(text_of(secret)), std::string_view::npos);
}

TEST(Traces, AesLeavesNoKeyOfASegment) {
  if (!X86Gmac::is_usable()) {
    GTEST_SKIP() << "on this CPU libgcrypt makes the tags";
  }
  for (const Kernel& kernel : vector_kernels_of(Scheme().cipher())) {
    for (const char* mode : {"cc", "cbc", "ctr", "gcm", "ocb"}) {
      expect_no_traces(kernel, Scheme({.mode = mode}), 3000);
      expect_no_traces(kernel, Scheme({.mode = mode}), 40'000);
    }
  }
}

// How many words of the stack depend on the key, and are not the output's. Addresses share their
// upper three bytes, so they do not count, while DES's round keys do.
std::size_t words_left_by(const std::function<void(ByteView key, MutableBytes out)>& work) {
  constexpr std::size_t word = 8;
  Bytes out(16 * kibibyte);
  const auto stack_under = [&](unsigned seed) {
    const Bytes keys = seeded_bytes(2 * out.size(), seed);
    return stack_after([&] { work(keys, out); });
  };
  // The first call runs the loader.
  stack_under(1);
  const Bytes first = stack_under(1);
  const Bytes second = stack_under(2);
  std::size_t count = 0;
  // Far above the work's frames, a recent glibc writes the thread's ID as it starts the thread.
  constexpr std::size_t of_the_start = 8 * kibibyte;
  for (std::size_t at = 0; at < first.size() - of_the_start; at += word) {
    const std::string_view left = text_of(second).substr(at, word);
    if (load_le64(&first[at]) >> 40 != load_le64(&second[at]) >> 40 &&
        text_of(out).find(left) == std::string_view::npos) {
      ++count;
    }
  }
  return count;
}

TEST(Traces, TheComparisonCountsWhatIsLeft) {
  EXPECT_GT(words_left_by([](ByteView key, MutableBytes /*out*/) {
              const std::uint64_t round_key = load_le64(key.data()) >> 16;
              asm volatile("" : : "m"(round_key));
            }),
            0);
}

TEST(Traces, ChainsWithKeysOfTheirOwnLeaveNothing) {
  const Bytes in = seeded_bytes(16 * kibibyte, 3);
  for (const Cipher& cipher : ciphers()) {
    for (const Kernel& kernel : vector_kernels_of(cipher)) {
      for (const std::size_t count : {2, 16}) {
        const auto work = [&](ByteView keys, MutableBytes out) {
          Bytes states = in;
          std::vector<KeyedChain> chains;
          for (std::size_t at = 0; at < count * kibibyte; at += kibibyte) {
            chains.push_back({keys.subspan(at, cipher.key_size),
                              {ByteView(in).subspan(at, kibibyte), out.subspan(at, kibibyte),
                               MutableBytes(states).subspan(at, cipher.block_size)}});
          }
          cbc_encrypt(kernel, chains);
        };
        EXPECT_EQ(words_left_by(work), 0) << cipher.name << ", " << kernel.name << ", " << count;
      }
    }
  }
}

TEST(Traces, NoVectorKernelLeavesWhatDependsOnItsKey) {
  using Loop = void (*)(BlockCipher&, ByteView in, MutableBytes out, MutableBytes states);
  const std::pair<const char*, Loop> loops[]{
      {"encrypting", [](auto& keyed, auto in, auto out, auto) { keyed.encrypt_blocks(in, out); }},
      {"decrypting", [](auto& keyed, auto in, auto out, auto) { keyed.decrypt_blocks(in, out); }},
      {"counting", [](auto& keyed, auto in, auto out,
                      auto states) { keyed.ctr_xor({in, out, states.first(keyed.block_size())}); }},
      {"chaining", [](auto& keyed, auto in, auto out, auto states) {
         std::vector<Span> chains;
         for (std::size_t at = 0; at < in.size(); at += kibibyte) {
           chains.push_back({in.subspan(at, kibibyte), out.subspan(at, kibibyte),
                             states.subspan(at, keyed.block_size())});
         }
         keyed.cbc_encrypt(chains);
       }}};
  const Bytes in = seeded_bytes(16 * kibibyte, 3);
  for (const Cipher& cipher : ciphers()) {
    for (const Kernel& kernel : vector_kernels_of(cipher)) {
      for (const auto& named : loops) {
        const auto work = [&](ByteView keys, MutableBytes out) {
          Bytes states = in;
          named.second(*kernel.make(keys.first(cipher.key_size)), in, out, states);
        };
        EXPECT_EQ(words_left_by(work), 0)
            << cipher.name << ", " << kernel.name << ", " << named.first;
      }
      if (kernel.key_per_block) {
        const auto work = [&](ByteView keys, MutableBytes out) {
          kernel.key_per_block(Direction::encrypt, keys, in, out);
        };
        EXPECT_EQ(words_left_by(work), 0) << cipher.name << ", " << kernel.name << ", block keys";
      }
    }
  }
}
#endif

}  // namespace
}  // namespace counterchain::test
