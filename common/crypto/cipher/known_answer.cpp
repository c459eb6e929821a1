#include <fmt/format.h>

#include <algorithm>

#include "common/base/error.hpp"
#include "common/crypto/cipher/self_test.hpp"

namespace counterchain {
namespace {

// One of the ways in which a paper's numbers and a program's bytes come to differ.
struct Reordering {
  std::size_t word = 1;
  bool reverses_words = false;
  bool reverses_within = false;

  Bytes of(Bytes bytes) const {
    if (reverses_words) {
      std::ranges::reverse(bytes);
    }
    for (std::size_t at = 0; reverses_within != reverses_words && at < bytes.size(); at += word) {
      std::ranges::reverse(MutableBytes(bytes).subspan(at, word));
    }
    return bytes;
  }

  // Empty if nothing moves.
  std::string done_to(std::string_view what) const {
    if (reverses_within) {
      return fmt::format("the bytes of each {}-bit word of {}", 8 * word, what);
    }
    if (!reverses_words) {
      return {};
    }
    return word == 1 ? fmt::format("the bytes of {}", what)
                     : fmt::format("the order of the {}-bit words of {}", 8 * word, what);
  }
};

// The plainest first.
std::vector<Reordering> reorderings_of(std::size_t size) {
  std::vector<Reordering> all{{}, {.reverses_words = true}};
  for (const std::size_t word : {8, 4, 2}) {
    if (word < size && size % word == 0) {
      all.push_back({.word = word, .reverses_within = true});
      all.push_back({.word = word, .reverses_words = true});
    }
  }
  return all;
}

Bytes one_block_encrypted(const Kernel& kernel, ByteView key, Bytes block) {
  kernel.make(key)->encrypt_blocks(block, block);
  return block;
}

// What has to be reversed for the answer to match, or nothing.
std::string swaps_that_match(const Kernel& kernel, const Bytes& key, const Bytes& plaintext,
                             const Bytes& ciphertext) {
  for (const Reordering& of_key : reorderings_of(key.size())) {
    for (const Reordering& in : reorderings_of(plaintext.size())) {
      const Bytes got = one_block_encrypted(kernel, of_key.of(key), in.of(plaintext));
      for (const Reordering& out : reorderings_of(plaintext.size())) {
        if (got != out.of(ciphertext)) {
          continue;
        }
        std::vector<std::string> swaps{of_key.done_to("the key")};
        if (out.of(plaintext) == in.of(plaintext)) {
          swaps.push_back(out.done_to("the block"));
        } else {
          swaps.insert(swaps.end(), {in.done_to("the plaintext"), out.done_to("the ciphertext")});
        }
        std::erase(swaps, "");
        return fmt::to_string(fmt::join(swaps, ", and "));
      }
    }
  }
  return {};
}

Bytes part_of_answer(std::string_view name, std::string_view hex, std::size_t size) {
  Bytes bytes = from_hex(hex, fmt::format("the known answer's {}", name));
  if (bytes.size() != size) {
    throw Error(Failure::usage, fmt::format("the known answer's {} has {} bytes, and must have {}",
                                            name, bytes.size(), size));
  }
  return bytes;
}

}  // namespace

std::string fault_in_known_answer(const Cipher& cipher, const Kernel& kernel) {
  const KnownAnswer& known = cipher.known_answer;
  if (!known.is_given()) {
    return {};
  }
  try {
    const Bytes key = part_of_answer("key", known.key, cipher.key_size);
    const Bytes plaintext = part_of_answer("plaintext", known.plaintext, cipher.block_size);
    const Bytes expected = part_of_answer("ciphertext", known.ciphertext, cipher.block_size);
    const Bytes got = one_block_encrypted(kernel, key, plaintext);
    if (got == expected) {
      return {};
    }
    const std::string swaps = swaps_that_match(kernel, key, plaintext, expected);
    return fmt::format(
        "for its known answer, expected {} and got {}{}", to_hex(expected), to_hex(got),
        swaps.empty() ? ""
                      : "; the byte order is swapped, since it matches after reversing " + swaps);
  } catch (const Error& error) {
    return error.what();
  }
}

}  // namespace counterchain
