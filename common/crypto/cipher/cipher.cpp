#include "common/crypto/cipher/cipher.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/error.hpp"
#include "common/base/names.hpp"
#include "common/crypto/cipher/failed_kernels.hpp"
#include "common/crypto/cipher/variants.hpp"

namespace counterchain {
namespace {

Bytes repeated(const Bytes& bytes, std::size_t times) {
  Bytes all;
  for (std::size_t i = 0; i < times; ++i) {
    append(all, bytes);
  }
  return all;
}

bool gives_known_answer(const Cipher& cipher, const Kernel& kernel) {
  // Enough to fill the widest kernel's lanes and leave a tail.
  constexpr std::size_t blocks = 517;
  const Bytes key = from_hex(cipher.known_answer.key);
  const Bytes plaintext = repeated(from_hex(cipher.known_answer.plaintext), blocks);
  const Bytes ciphertext = repeated(from_hex(cipher.known_answer.ciphertext), blocks);
  const auto keyed = kernel.make(key);
  Bytes out(plaintext.size());

  keyed->encrypt_blocks(plaintext, out);
  bool right = out == ciphertext;
  keyed->decrypt_blocks(ciphertext, out);
  right = right && out == plaintext;
  if (kernel.key_per_block) {
    const MutableBytes some = MutableBytes(out).first(33 * cipher.block_size);
    kernel.key_per_block(Direction::encrypt, repeated(key, 33),
                         ByteView(plaintext).first(some.size()), some);
    right = right && std::equal(some.begin(), some.end(), ciphertext.begin());
  }
  return right;
}

// Few numbers of rounds have a published answer. So the same code must give the one for the usual
// number, and at this number must undo its own work.
bool passes_alone(const Cipher& cipher, const Kernel& kernel) {
  const std::optional<Variant> variant = variant_of(cipher);
  if (!variant || variant->rounds == variant->key->rounds) {
    return gives_known_answer(cipher, kernel);
  }
  const Cipher usual = unreduced(*variant);
  const auto keyed = kernel.make(from_hex(cipher.known_answer.key));
  const Bytes plaintext = from_hex(cipher.known_answer.plaintext);
  Bytes block = plaintext;
  keyed->encrypt_blocks(block, block);
  keyed->decrypt_blocks(block, block);
  return block == plaintext &&
         gives_known_answer(usual, find_named(usual.kernels, kernel.name, "kernel"));
}

// Runs the fused loops, each of which the known answer does not reach.
Bytes chained_sample(const Cipher& cipher, const Kernel& kernel, bool with_keys) {
  constexpr std::size_t lanes = 16;
  const std::size_t block = cipher.block_size;
  const std::size_t chain_size = 5 * block;
  Bytes sample(lanes * (chain_size + block));
  std::ranges::generate(sample, [n = 0]() mutable { return static_cast<std::uint8_t>(++n % 251); });
  const MutableBytes data = MutableBytes(sample).first(lanes * chain_size);
  const MutableBytes states = MutableBytes(sample).last(lanes * block);

  std::vector<Span> chains;
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    const MutableBytes chain = data.subspan(lane * chain_size, chain_size);
    chains.push_back({chain, chain, states.subspan(lane * block, block)});
  }
  const auto keyed = kernel.make(from_hex(cipher.known_answer.key));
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

Error computes_wrongly(const std::string& cause, const Phrase& remedy) {
  return {Failure::workers, cause, {"this CPU or build computes wrongly; {}", remedy}};
}

}  // namespace

void cbc_encrypt(const Kernel& kernel, std::span<const KeyedChain> chains) {
  if (kernel.cbc_with_keys) {
    kernel.cbc_with_keys(chains);
    return;
  }
  for (const KeyedChain& chain : chains) {
    kernel.make(chain.key)->cbc_encrypt({&chain.span, 1});
  }
}

bool is_sound(const Cipher& cipher, const Kernel& kernel) {
  return passes_self_test(&kernel, kernel.name, cipher.name, [&] {
    const bool with_keys = kernel.cbc_with_keys != nullptr;
    return passes_alone(cipher, kernel) &&
           chained_sample(cipher, kernel, with_keys) ==
               chained_sample(cipher, cipher.kernels.back(), with_keys);
  });
}

const Kernel& select_kernel(const Cipher& cipher, std::string_view name) {
  if (name == auto_kernel) {
    for (const Kernel& kernel : cipher.kernels) {
      if (is_sound(cipher, kernel)) {
        return kernel;
      }
    }
    throw computes_wrongly(fmt::format("every kernel of {} failed its self-test", cipher.name),
                           "use another machine");
  }
  std::vector<std::string_view> names;
  for (const Kernel& kernel : cipher.kernels) {
    if (!same_name(name, kernel.name)) {
      names.push_back(kernel.name);
    } else if (is_sound(cipher, kernel)) {
      return kernel;
    } else {
      throw computes_wrongly(
          fmt::format("the {} kernel of {} failed its self-test", kernel.name, cipher.name),
          {"use {}", Setting{"kernel", "auto"}});
    }
  }
  throw Error(Failure::usage, fmt::format("{} has no kernel '{}' on this CPU", cipher.name, name),
              {"{}use {}, or one of: {}", suggestion(name, names), Setting{"kernel", "auto"},
               comma_separated(names)});
}

}  // namespace counterchain
