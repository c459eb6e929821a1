#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "common/crypto/cipher/block_cipher.hpp"

namespace counterchain {

inline constexpr std::string_view auto_kernel = "auto";
inline constexpr std::string_view scalar_kernel = "scalar";

// Processes block i of `in` under the i-th 32 bytes of `keys`.
using KeyPerBlock = std::function<void(Direction, ByteView keys, ByteView in, MutableBytes out)>;

// A CBC chain under a key of its own.
struct KeyedChain {
  ByteView key;
  Span span;
};

// One implementation of a cipher. All of a cipher's kernels give the same bytes.
struct Kernel {
  std::string_view name;
  // No branch or memory address depends on the key or the data, in any mode.
  bool constant_time = false;
  std::function<std::unique_ptr<BlockCipher>(ByteView key)> make{};
  // Set on all of a cipher's kernels if it takes block keys, and otherwise on none.
  KeyPerBlock key_per_block{};
  // Tags may hash with our own GHASH beside it, where the CPU allows. Otherwise libgcrypt hashes.
  bool own_ghash = true;
  // It makes an aes::ExpandedAes that has loops which also hash, for `gcm` and a segment's tag.
  bool one_pass = false;
  // Those loops seal two segments at once.
  bool seals_pairs = false;
  // Encrypts any number of chains side by side, as those of several segments.
  std::function<void(std::span<const KeyedChain>)> cbc_with_keys{};
  // The first step of its self-test. It says what is wrong, or nothing.
  std::function<std::string()> own_test{};
};

// Side by side if the kernel can, and otherwise in turn.
void cbc_encrypt(const Kernel& kernel, std::span<const KeyedChain> chains);

// A published vector of one block in hex, which every kernel must reproduce before its first use.
// A cipher may have none.
struct KnownAnswer {
  std::string_view key;
  std::string_view plaintext;
  std::string_view ciphertext;

  bool is_given() const { return !key.empty() || !plaintext.empty() || !ciphertext.empty(); }
};

struct KeyForm {
  unsigned bits = 0;
  // Unless the name says otherwise.
  unsigned rounds = 0;
  unsigned most_rounds = rounds;
  // At `rounds`. The cipher has it for its own key size.
  KnownAnswer known_answer{};
};

// What parameters in a cipher's name may choose, as in speck:key=256:rounds=7.
struct Variants {
  unsigned least_rounds = 1;
  // The cipher's own first, and then larger ones. Empty if it takes no parameters.
  std::vector<KeyForm> keys{};
  // They take a key of any of those sizes, and have the names of the cipher's own kernels.
  // None may be a library's, which would run every round.
  std::function<std::vector<Kernel>(unsigned rounds)> kernels{};
};

struct Cipher {
  std::string_view name;
  std::size_t block_size = 0;
  std::size_t key_size = 0;
  // Why real data should not depend on it. Empty for a sound cipher.
  std::string_view weakness = "nobody has vetted it yet";
  // libgcrypt's number for it, if it has one.
  int gcrypt_algorithm = 0;
  KnownAnswer known_answer{};
  // Those that this CPU can run, the fastest first and `scalar` last.
  std::vector<Kernel> kernels{};
  Variants variants{};
  // Of a plug-in: "source" or "library", and a hash of its file.
  std::string_view plugin_version{};

  bool is_plugin() const { return !plugin_version.empty(); }
};

const std::vector<Cipher>& ciphers();
// Throws if its name is taken. What ciphers() has returned before stays as it is.
void add_cipher(Cipher cipher);

// The kernel of that name, or the fastest for `auto`. It has passed its self-test.
const Kernel& select_kernel(const Cipher& cipher, std::string_view name);

}  // namespace counterchain
