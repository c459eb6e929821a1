#pragma once

#include "common/cipher/cipher.hpp"

namespace counterchain {

struct KeyForm {
  unsigned bits = 0;
  // Unless the name says otherwise.
  unsigned rounds = 0;
  unsigned most_rounds = rounds;
  // At `rounds`. The row of ciphers() has it for its own key size.
  KnownAnswer known_answer{};
};

// The variants of the row of ciphers() that has this name.
struct Family {
  std::string_view name;
  unsigned least_rounds = 1;
  // The row's own first, and then larger ones.
  std::vector<KeyForm> keys{};
  // They take a key of any of those sizes. None may be a library's, which would run every round.
  std::vector<Kernel> (*kernels)(unsigned rounds) = nullptr;
  // Whether those have the names of the row's on every CPU. Otherwise there is only `scalar`.
  bool has_every_kernel = false;
};

// A Kernel's `make`, for a class that is built from a key and a number of rounds.
template <typename Implementation>
auto make_in_rounds(unsigned rounds) {
  return [rounds](ByteView key) { return std::make_unique<Implementation>(key, rounds); };
}

// Likewise its `key_per_block`.
template <typename Implementation>
KeyPerBlock key_per_block_in_rounds(unsigned rounds) {
  return [rounds](Direction direction, ByteView keys, ByteView in, MutableBytes out) {
    constexpr std::size_t key_size = 32;
    for (std::size_t at = 0; !keys.empty(); keys = keys.subspan(key_size)) {
      Implementation keyed(keys.first(key_size), rounds);
      const std::size_t size = keyed.block_size();
      if (direction == Direction::encrypt) {
        keyed.encrypt_blocks(in.subspan(at, size), out.subspan(at, size));
      } else {
        keyed.decrypt_blocks(in.subspan(at, size), out.subspan(at, size));
      }
      at += size;
    }
  };
}

}  // namespace counterchain
