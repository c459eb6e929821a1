// Every loop of every kernel against the scalar one, at every class of size, between guard pages.
#include "tests/support/guard_pages.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "common/crypto/cipher/variants.hpp"
#include "tests/support/data.hpp"

namespace counterchain::test {
namespace {

constexpr std::size_t largest = 1024 * max_block_size;

class BetweenGuards : public testing::TestWithParam<std::string> {
 protected:
  // The state has two blocks.
  using Loop = std::function<void(const Kernel&, const Span&)>;

  void expect_scalars_bytes(const Loop& loop, std::size_t size) const {
    Bytes expected(size);
    Bytes expected_state = copy_of(first_state);
    loop(cipher.kernels.back(), {ByteView(data).first(size), expected, expected_state});
    for (const Kernel& kernel : std::span(cipher.kernels).first(cipher.kernels.size() - 1)) {
      for (const Side side : {Side::start, Side::end}) {
        const Span span{in.copy(ByteView(data).first(size), side), out.room(size, side),
                        state.copy(first_state, side)};
        loop(kernel, span);
        ASSERT_EQ(text_of(span.out), text_of(expected)) << kernel.name << ", " << size << " bytes";
        ASSERT_TRUE(size % block != 0 || text_of(span.state) == text_of(expected_state))
            << kernel.name;
      }
    }
  }

  // Each remainder of the widest group, and the edges of the widest slices.
  void at_every_size(const Loop& loop, bool takes_any_byte = false) const {
    std::vector<std::size_t> counts(132);
    std::iota(counts.begin(), counts.end(), 0);
    counts.insert(counts.end(), {255, 256, 257, 511, 512, 513, 512 + 28});
    for (const std::size_t count : counts) {
      expect_scalars_bytes(
          loop, count * block + (takes_any_byte && count % 2 == 0 ? count / 2 % block : 0));
    }
  }

  Loop keyed(const std::function<void(BlockCipher&, const Span&)>& loop) const {
    return [=, this](const Kernel& kernel, const Span& span) {
      loop(*kernel.make(key), {span.in, span.out, span.state.last(block)});
    };
  }

  // Cuts the span into chains of two lengths. The last one carries the span's own state.
  std::vector<KeyedChain> chains_in(const Span& span, std::size_t count, Bytes& states) const {
    std::vector<KeyedChain> chains;
    const auto start = [&](std::size_t i) { return span.in.size() / block * i / count * block; };
    states = seeded_bytes(count * block, 4);
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t size = start(i + 1) - start(i);
      chains.push_back({ByteView(data).subspan(i, cipher.key_size),
                        {span.in.subspan(start(i), size), span.out.subspan(start(i), size),
                         i + 1 == count ? span.state.last(block)
                                        : MutableBytes(states).subspan(i * block, block)}});
    }
    return chains;
  }

  const Cipher& cipher = cipher_named(GetParam());
  std::size_t block = cipher.block_size;
  Bytes key = seeded_bytes(cipher.key_size, 1);
  Bytes data = seeded_bytes(2 * largest, 2);
  Bytes first_state = seeded_bytes(2 * block, 3);
  GuardPages in{largest};
  GuardPages out{largest};
  GuardPages state{2 * block};
  GuardPages extra{2 * largest};
};

TEST_P(BetweenGuards, IndependentBlocks) {
  at_every_size(keyed([](BlockCipher& k, const Span& s) { k.encrypt_blocks(s.in, s.out); }));
  at_every_size(keyed([](BlockCipher& k, const Span& s) { k.decrypt_blocks(s.in, s.out); }));
  at_every_size(keyed(&BlockCipher::cbc_decrypt));
  at_every_size(keyed(&BlockCipher::ctr_xor), true);
  at_every_size(keyed(&BlockCipher::cfb_decrypt), true);
  for (const Direction direction : {Direction::encrypt, Direction::decrypt}) {
    if (block == max_block_size) {
      at_every_size([&](const Kernel& kernel, const Span& span) {
        kernel.make(key)->run_masked(direction, span,
                                     extra.copy(ByteView(data).last(span.in.size()), Side::end));
      });
    }
    if (cipher.kernels.back().key_per_block) {
      at_every_size([&](const Kernel& kernel, const Span& span) {
        kernel.key_per_block(direction,
                             extra.copy(ByteView(data).last(2 * span.in.size()), Side::end),
                             span.in, span.out);
      });
    }
  }
}

TEST_P(BetweenGuards, Chains) {
  for (const std::size_t size : {0UL, 1UL, block, 67 * block + 3}) {
    expect_scalars_bytes(keyed(&BlockCipher::cfb_encrypt), size);
    expect_scalars_bytes(keyed(&BlockCipher::ofb_xor), size);
  }
  Bytes states;
  for (std::size_t count = 1; count <= 19; ++count) {
    for (const std::size_t blocks :
         {count - 1, 3 * count + 1, std::min<std::size_t>(66 * count + 2, 1024)}) {
      expect_scalars_bytes(
          [&](const Kernel& kernel, const Span& span) {
            std::vector<Span> spans(count);
            std::ranges::transform(chains_in(span, count, states), spans.begin(),
                                   &KeyedChain::span);
            kernel.make(key)->cbc_encrypt(spans);
          },
          blocks * block);
      expect_scalars_bytes(
          [&](const Kernel& kernel, const Span& span) {
            cbc_encrypt(kernel, chains_in(span, count, states));
          },
          blocks * block);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(
    , BetweenGuards,
    testing::Values("aes-128", "aes-192", "aes-256", "aes-128:rounds=1", "aes-256:rounds=11", "des",
                    "2des", "3des", "des:rounds=1", "des:rounds=6", "des:rounds=7", "serpent",
                    "serpent:rounds=1", "serpent:rounds=12", "speck", "speck-5r"),
    [](const testing::TestParamInfo<std::string>& named) {
      std::string name = named.param;
      std::ranges::replace_if(name, [](char c) { return std::isalnum(c) == 0; }, '_');
      return name;
    });

}  // namespace
}  // namespace counterchain::test
