// Compares every kernel of every cipher with a block-at-a-time model on the scalar kernel.
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <deque>

#include "common/crypto/cipher/cipher.hpp"
#include "tests/support/data.hpp"

namespace counterchain {
namespace {

// Beyond two passes of the widest kernel and of the default loops' batch.
constexpr std::size_t most_blocks = 1300;

std::size_t any_up_to(std::size_t most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::size_t>(0, most + 1));
}

bool coin() { return any_up_to(1) == 1; }

Bytes any_bytes(std::size_t size) { return test::seeded_bytes(size, any_up_to(1U << 30)); }

// Short runs, runs near a multiple of a kernel's width, and any runs, equally often.
std::size_t any_block_count() {
  switch (any_up_to(2)) {
    case 0:
      return any_up_to(40);
    case 1:
      return (std::size_t{8} << any_up_to(7)) - 2 + any_up_to(4);
    default:
      return any_up_to(most_blocks);
  }
}

// Bytes at any alignment, between guards that show a stray write.
class Guarded {
 public:
  explicit Guarded(ByteView content)
      : start_(guard_size + any_up_to(63)),
        size_(content.size()),
        storage_(start_ + size_ + guard_size, guard) {
    copy_bytes(content, bytes());
  }

  MutableBytes bytes() { return MutableBytes(storage_).subspan(start_, size_); }

  bool holds(ByteView content) const {
    Bytes expected(storage_.size(), guard);
    copy_bytes(content, MutableBytes(expected).subspan(start_));
    return content.size() == size_ && storage_ == expected;
  }

 private:
  static constexpr std::size_t guard_size = 64;
  static constexpr std::uint8_t guard = 0xa5;

  std::size_t start_;
  std::size_t size_;
  Bytes storage_;
};

// An input and its output, which are the same bytes half of the time.
class Buffers {
 public:
  explicit Buffers(std::size_t size)
      : input_(any_bytes(size)), in_(input_), out_(Bytes(size)), in_place_(coin()) {}

  const Bytes& input() const { return input_; }
  ByteView in() { return in_.bytes(); }
  MutableBytes out() { return in_place_ ? in_.bytes() : out_.bytes(); }

  bool gave(ByteView expected) const {
    return in_place_ ? in_.holds(expected) : in_.holds(input_) && out_.holds(expected);
  }

 private:
  Bytes input_;
  Guarded in_;
  Guarded out_;
  bool in_place_;
};

// One block of a mode: turns `block` from input to output, and advances `state`.
using Step = void (*)(BlockCipher& scalar, Bytes& block, Bytes& state);

void ecb_encrypt_step(BlockCipher& scalar, Bytes& block, Bytes& /*state*/) {
  scalar.encrypt_blocks(block, block);
}

void ecb_decrypt_step(BlockCipher& scalar, Bytes& block, Bytes& /*state*/) {
  scalar.decrypt_blocks(block, block);
}

void cbc_encrypt_step(BlockCipher& scalar, Bytes& block, Bytes& state) {
  xor_bytes(block, state, block);
  scalar.encrypt_blocks(block, block);
  state = block;
}

void cbc_decrypt_step(BlockCipher& scalar, Bytes& block, Bytes& state) {
  const Bytes previous = std::exchange(state, block);
  scalar.decrypt_blocks(block, block);
  xor_bytes(block, previous, block);
}

void ofb_step(BlockCipher& scalar, Bytes& block, Bytes& state) {
  scalar.encrypt_blocks(state, state);
  xor_bytes(block, state, block);
}

void ctr_step(BlockCipher& scalar, Bytes& block, Bytes& state) {
  Bytes counter = state;
  ofb_step(scalar, block, counter);
  add_big_endian(state, 1);
}

void cfb_encrypt_step(BlockCipher& scalar, Bytes& block, Bytes& state) {
  ofb_step(scalar, block, state);
  state = block;
}

void cfb_decrypt_step(BlockCipher& scalar, Bytes& block, Bytes& state) {
  Bytes previous = std::exchange(state, block);
  ofb_step(scalar, block, previous);
}

Bytes model(Step step, BlockCipher& scalar, Bytes data, Bytes& state) {
  const std::size_t size = data.size();
  Bytes block(scalar.block_size());
  data.resize(divide_rounding_up(size, block.size()) * block.size());
  for (std::size_t at = 0; at < data.size(); at += block.size()) {
    std::memcpy(block.data(), &data[at], block.size());
    step(scalar, block, state);
    std::memcpy(&data[at], block.data(), block.size());
  }
  data.resize(size);
  return data;
}

// Half of these, read as counters, carry out of some of their low bytes within `blocks` steps.
Bytes any_state(std::size_t block_size, std::size_t blocks) {
  Bytes state = any_bytes(block_size);
  if (coin()) {
    const std::size_t low_bytes = std::min(block_size, std::size_t{2} << any_up_to(3));
    std::ranges::fill(MutableBytes(state).last(low_bytes), 0xff);
    const std::size_t steps_left = any_up_to(blocks);
    state[block_size - 2] ^= static_cast<std::uint8_t>(steps_left >> 8);
    state[block_size - 1] ^= static_cast<std::uint8_t>(steps_left);
  }
  return state;
}

// Where consecutive calls end: on block boundaries, and last at `size`.
std::vector<std::size_t> any_cuts(std::size_t size, std::size_t block_size, std::size_t calls) {
  std::vector<std::size_t> cuts{0, size};
  for (std::size_t call = 1; call < calls; ++call) {
    cuts.push_back(any_up_to(size / block_size) * block_size);
  }
  std::ranges::sort(cuts);
  return cuts;
}

// A span with what the model expects of it, cut into a number of calls.
class Trial {
 public:
  Trial(Step step, BlockCipher& scalar, std::size_t size, std::size_t calls)
      : buffers_(size),
        final_state_(any_state(scalar.block_size(), size / scalar.block_size())),
        state_(final_state_),
        expected_(model(step, scalar, buffers_.input(), final_state_)),
        cuts_(any_cuts(size, scalar.block_size(), calls)) {}

  Span span_of_call(std::size_t call) {
    const std::size_t size = cuts_[call + 1] - cuts_[call];
    return {buffers_.in().subspan(cuts_[call], size), buffers_.out().subspan(cuts_[call], size),
            state_.bytes()};
  }

  void check() {
    RC_ASSERT(buffers_.gave(expected_));
    const bool state_is_specified = expected_.size() % final_state_.size() == 0;
    RC_ASSERT(state_.holds(state_is_specified ? final_state_ : copy_of(state_.bytes())));
  }

 private:
  Buffers buffers_;
  Bytes final_state_;
  Guarded state_;
  Bytes expected_;
  std::vector<std::size_t> cuts_;
};

struct Subject {
  const Cipher* cipher;
  const Kernel* kernel;
};

enum class Ending { whole_block, any_byte };

class EveryKernel : public testing::TestWithParam<Subject> {
 protected:
  static const Cipher& cipher() { return *GetParam().cipher; }
  static const Kernel& kernel() { return *GetParam().kernel; }

  static void for_any_key(const std::function<void(BlockCipher&, BlockCipher&)>& property) {
    EXPECT_TRUE(rc::check([&] {
      const Bytes key = any_bytes(cipher().key_size);
      property(*kernel().make(key), *cipher().kernels.back().make(key));
    }));
  }

  static void expect_agreement(const std::function<void(BlockCipher&, const Span&)>& loop,
                               Step step, Ending ending) {
    for_any_key([&](BlockCipher& keyed, BlockCipher& scalar) {
      const std::size_t block = cipher().block_size;
      const std::size_t tail = ending == Ending::any_byte && coin() ? any_up_to(block - 1) : 0;
      const std::size_t calls = 1 + any_up_to(2);
      Trial trial(step, scalar, any_block_count() * block + tail, calls);
      for (std::size_t call = 0; call < calls; ++call) {
        loop(keyed, trial.span_of_call(call));
      }
      trial.check();
    });
  }
};

TEST_P(EveryKernel, EncryptsBlocks) {
  expect_agreement([](BlockCipher& keyed, const Span& s) { keyed.encrypt_blocks(s.in, s.out); },
                   ecb_encrypt_step, Ending::whole_block);
}

TEST_P(EveryKernel, DecryptsBlocks) {
  expect_agreement([](BlockCipher& keyed, const Span& s) { keyed.decrypt_blocks(s.in, s.out); },
                   ecb_decrypt_step, Ending::whole_block);
}

TEST_P(EveryKernel, EncryptsOneCbcChain) {
  expect_agreement([](BlockCipher& keyed, const Span& s) { keyed.cbc_encrypt({&s, 1}); },
                   cbc_encrypt_step, Ending::whole_block);
}

TEST_P(EveryKernel, DecryptsCbc) {
  expect_agreement(&BlockCipher::cbc_decrypt, cbc_decrypt_step, Ending::whole_block);
}

TEST_P(EveryKernel, RunsCtr) {
  expect_agreement(&BlockCipher::ctr_xor, ctr_step, Ending::any_byte);
}

TEST_P(EveryKernel, EncryptsCfb) {
  expect_agreement(&BlockCipher::cfb_encrypt, cfb_encrypt_step, Ending::any_byte);
}

TEST_P(EveryKernel, DecryptsCfb) {
  expect_agreement(&BlockCipher::cfb_decrypt, cfb_decrypt_step, Ending::any_byte);
}

TEST_P(EveryKernel, RunsOfb) {
  expect_agreement(&BlockCipher::ofb_xor, ofb_step, Ending::any_byte);
}

TEST_P(EveryKernel, EncryptsCbcChainsSideBySide) {
  for_any_key([](BlockCipher& keyed, BlockCipher& scalar) {
    const std::size_t count = any_up_to(3) == 0 ? 16 : any_up_to(coin() ? 16 : 40);
    const std::size_t shortest = any_block_count() / (1 + count / 4);
    const std::size_t spread = coin() ? 0 : any_up_to(40);
    const std::size_t calls = 1 + any_up_to(1);
    std::deque<Trial> trials;
    for (std::size_t chain = 0; chain < count; ++chain) {
      const std::size_t blocks = shortest + any_up_to(spread);
      trials.emplace_back(cbc_encrypt_step, scalar, blocks * scalar.block_size(), calls);
    }
    for (std::size_t call = 0; call < calls; ++call) {
      std::vector<Span> chains;
      chains.reserve(count);
      for (Trial& trial : trials) {
        chains.push_back(trial.span_of_call(call));
      }
      keyed.cbc_encrypt(chains);
    }
    std::ranges::for_each(trials, &Trial::check);
  });
}

// Kernels stagger chains that lie about a multiple of the page size apart, as a message's do.
TEST_P(EveryKernel, EncryptsCbcChainsCutFromOneMessage) {
  const std::size_t block = cipher().block_size;
  const Bytes key = test::seeded_bytes(cipher().key_size, 1);
  const auto scalar = cipher().kernels.back().make(key);
  for (const std::size_t count : {2, 3, 5, 8, 16}) {
    for (const std::size_t stride : {16 * kibibyte, 16 * kibibyte + block}) {
      const Bytes in = test::seeded_bytes(count * stride - 15 * block, 2);
      Bytes out(in.size());
      Bytes states = test::seeded_bytes(count * block, 3);
      Bytes expected_out;
      Bytes expected_states;
      std::vector<Span> chains;
      for (std::size_t chain = 0; chain < count; ++chain) {
        const std::size_t size = std::min(stride, in.size() - chain * stride);
        chains.push_back({ByteView(in).subspan(chain * stride, size),
                          MutableBytes(out).subspan(chain * stride, size),
                          MutableBytes(states).subspan(chain * block, block)});
        Bytes state = copy_of(chains.back().state);
        append(expected_out, model(cbc_encrypt_step, *scalar, copy_of(chains.back().in), state));
        append(expected_states, state);
      }
      kernel().make(key)->cbc_encrypt(chains);
      EXPECT_TRUE(out == expected_out) << count << " chains, " << stride << " bytes apart";
      EXPECT_EQ(states, expected_states);
    }
  }
}

TEST_P(EveryKernel, TakesAKeyPerBlockIfTheScalarKernelDoes) {
  const Kernel& scalar = cipher().kernels.back();
  ASSERT_EQ(kernel().key_per_block != nullptr, scalar.key_per_block != nullptr);
  if (!scalar.key_per_block) {
    return;
  }
  EXPECT_TRUE(rc::check([&] {
    const std::size_t block = cipher().block_size;
    const std::size_t key_size = cipher().key_size;
    const std::size_t count = any_up_to(9) == 0 ? any_block_count() : any_up_to(70);
    const Direction direction = coin() ? Direction::encrypt : Direction::decrypt;
    const auto process = direction == Direction::encrypt ? &BlockCipher::encrypt_blocks
                                                         : &BlockCipher::decrypt_blocks;
    Guarded keys(any_bytes(count * key_size));
    Buffers buffers(count * block);
    Bytes expected = buffers.input();
    for (std::size_t i = 0; i < count; ++i) {
      const MutableBytes one = MutableBytes(expected).subspan(i * block, block);
      (*scalar.make(keys.bytes().subspan(i * key_size, key_size)).*process)(one, one);
    }
    kernel().key_per_block(direction, keys.bytes(), buffers.in(), buffers.out());
    RC_ASSERT(buffers.gave(expected));
  }));
}

std::vector<Subject> subjects() {
  std::vector<Subject> all;
  for (const Cipher& cipher : ciphers()) {
    for (const Kernel& kernel : cipher.kernels) {
      all.push_back({&cipher, &kernel});
    }
  }
  return all;
}

std::string name_of(const testing::TestParamInfo<Subject>& info) {
  std::string name(info.param.cipher->name);
  name.append("_").append(info.param.kernel->name);
  std::ranges::replace_if(name, [](char c) { return std::isalnum(c) == 0; }, '_');
  return name;
}

INSTANTIATE_TEST_SUITE_P(, EveryKernel, testing::ValuesIn(subjects()), name_of);

}  // namespace
}  // namespace counterchain
