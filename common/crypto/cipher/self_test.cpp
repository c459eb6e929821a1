#include "common/crypto/cipher/self_test.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <future>
#include <latch>

#include "common/base/child.hpp"
#include "common/base/clock.hpp"
#include "common/base/names.hpp"
#include "common/crypto/cipher/variants.hpp"

namespace counterchain {
namespace {

// Enough to fill the widest kernel's lanes and leave a tail.
constexpr std::size_t many_blocks = 517;

Bytes pattern_of(std::size_t size, unsigned step) {
  Bytes bytes(size);
  std::ranges::generate(
      bytes, [step, n = 0U]() mutable { return static_cast<std::uint8_t>((n += step) % 251); });
  return bytes;
}

Bytes repeated(ByteView bytes, std::size_t times) {
  Bytes all;
  for (std::size_t i = 0; i < times; ++i) {
    append(all, bytes);
  }
  return all;
}

Bytes encrypted(BlockCipher& keyed, ByteView plaintext) {
  Bytes out(plaintext.size());
  keyed.encrypt_blocks(plaintext, out);
  return out;
}

// Many blocks at once must be as one is alone, both ways.
std::string fault_in_blocks(const Cipher& cipher, const Kernel& kernel) {
  const KnownAnswer& known = cipher.known_answer;
  const std::size_t block = cipher.block_size;
  const Bytes key = known.is_given() ? from_hex(known.key) : pattern_of(cipher.key_size, 1);
  const Bytes one = known.is_given() ? from_hex(known.plaintext) : pattern_of(block, 7);
  const auto keyed = kernel.make(key);
  const Bytes plaintext = repeated(one, many_blocks);
  const Bytes ciphertext = repeated(encrypted(*keyed, one), many_blocks);
  if (encrypted(*keyed, plaintext) != ciphertext) {
    return "`encrypt` gives other bytes for many blocks at once than for each alone";
  }
  Bytes out(plaintext.size());
  keyed->decrypt_blocks(ciphertext, out);
  if (const ByteView first = ByteView(out).first(block); !std::ranges::equal(first, one)) {
    return fmt::format("`decrypt` does not undo `encrypt`: {} comes back as {}", to_hex(one),
                       to_hex(first));
  }
  if (out != plaintext) {
    return "`decrypt` does not undo `encrypt` for the blocks after the first";
  }
  if (kernel.key_per_block) {
    const MutableBytes some = MutableBytes(out).first(33 * block);
    kernel.key_per_block(Direction::encrypt, repeated(key, 33),
                         ByteView(plaintext).first(some.size()), some);
    if (!std::equal(some.begin(), some.end(), ciphertext.begin())) {
      return "its loop for block keys gives other bytes than `encrypt`";
    }
  }
  return {};
}

// Runs the fused loops, each of which the known answer does not reach.
Bytes chained_sample(const Cipher& cipher, const Kernel& kernel, bool with_keys) {
  constexpr std::size_t lanes = 16;
  const std::size_t block = cipher.block_size;
  const std::size_t chain_size = 5 * block;
  Bytes sample = pattern_of(lanes * (chain_size + block), 1);
  const MutableBytes data = MutableBytes(sample).first(lanes * chain_size);
  const MutableBytes states = MutableBytes(sample).last(lanes * block);

  std::vector<Span> chains;
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    const MutableBytes chain = data.subspan(lane * chain_size, chain_size);
    chains.push_back({chain, chain, states.subspan(lane * block, block)});
  }
  const auto keyed = kernel.make(pattern_of(cipher.key_size, 1));
  keyed->cbc_encrypt(chains);
  const Span whole{data, data, states.first(block)};
  for (const auto loop : {&BlockCipher::ctr_xor, &BlockCipher::cbc_decrypt, &BlockCipher::ofb_xor,
                          &BlockCipher::cfb_decrypt, &BlockCipher::cfb_encrypt}) {
    (*keyed.*loop)(whole);
  }
  if (!with_keys) {
    return sample;
  }
  // Each chain has the sample from its own place on as its key.
  const Bytes keys = sample;
  std::vector<KeyedChain> keyed_chains;
  keyed_chains.reserve(lanes);
  for (const Span& chain : chains) {
    keyed_chains.push_back({ByteView(keys).subspan(keyed_chains.size(), cipher.key_size), chain});
  }
  cbc_encrypt(kernel, keyed_chains);
  return sample;
}

// Few numbers of rounds have a published answer, so the same code must give that for the usual one.
std::string fault_at_usual_rounds(const Cipher& cipher, const Kernel& kernel) {
  const std::optional<Variant> variant = variant_of(cipher);
  if (!variant || variant->rounds == variant->key->rounds) {
    return fault_in_known_answer(cipher, kernel);
  }
  const Cipher usual = unreduced(*variant);
  const Kernel& same = find_named(usual.kernels, kernel.name, "kernel");
  const std::string fault = fault_in_known_answer(usual, same);
  return fault.empty() ? fault_in_blocks(usual, same) : fault;
}

std::string fault_in_chains(const Cipher& cipher, const Kernel& kernel) {
  const bool with_keys = kernel.cbc_with_keys != nullptr;
  return chained_sample(cipher, kernel, with_keys) ==
                 chained_sample(cipher, cipher.kernels.back(), with_keys)
             ? ""
             : "its chaining loops give other bytes than the last kernel's";
}

// Reference code often keeps its round keys or its working block in static variables, and a
// mistake in a table shows only for some blocks.
std::string fault_in_new_code(const Cipher& cipher, const Kernel& kernel) {
  const Bytes plaintext = pattern_of(many_blocks * cipher.block_size, 3);
  const auto first = kernel.make(pattern_of(cipher.key_size, 5));
  const Bytes first_alone = encrypted(*first, plaintext);
  Bytes back(plaintext.size());
  first->decrypt_blocks(first_alone, back);
  if (back != plaintext) {
    return "`decrypt` does not undo `encrypt` for some blocks";
  }
  const auto second = kernel.make(pattern_of(cipher.key_size, 11));
  const Bytes second_alone = encrypted(*second, plaintext);
  if (encrypted(*first, plaintext) != first_alone) {
    return "setting up a second key changes the first one's results, so something is kept outside "
           "`state`";
  }
  std::latch both_run(2);
  const auto stays_right = [&](BlockCipher* keyed, const Bytes* ciphertext) {
    constexpr double seconds = 0.005;
    Bytes out(plaintext.size());
    both_run.arrive_and_wait();
    bool is_right = true;
    for (const double end = wall_seconds() + seconds; is_right && wall_seconds() < end;) {
      keyed->decrypt_blocks(*ciphertext, out);
      is_right = out == plaintext && encrypted(*keyed, plaintext) == *ciphertext;
    }
    return is_right;
  };
  std::future<bool> other =
      std::async(std::launch::async, stays_right, second.get(), &second_alone);
  return stays_right(first.get(), &first_alone) && other.get()
             ? ""
             : "two threads disturb each other's results, so it writes to a static variable";
}

std::string fault_in_own_test(const Cipher& /*cipher*/, const Kernel& kernel) {
  return kernel.own_test ? kernel.own_test() : "";
}

std::string first_fault(const Cipher& cipher, const Kernel& kernel) {
  for (const auto test : {fault_in_own_test, fault_at_usual_rounds, fault_in_blocks,
                          cipher.is_plugin() ? fault_in_new_code : fault_in_chains}) {
    if (std::string fault = test(cipher, kernel); !fault.empty()) {
      return fault;
    }
  }
  return {};
}

}  // namespace

std::string find_fault(const Cipher& cipher, const Kernel& kernel) {
  if (!cipher.is_plugin()) {
    return first_fault(cipher, kernel);
  }
  const std::string fault = run_in_a_copy([&] { return first_fault(cipher, kernel); });
  return fault.ends_with("SIGSEGV")
             ? fault +
                   "; check `state_bytes`, that `count` is taken as a number of blocks, and that "
                   "nothing needs them aligned to more than 16 bytes"
             : fault;
}

}  // namespace counterchain
