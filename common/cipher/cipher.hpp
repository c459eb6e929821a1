#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "common/cipher/block_cipher.hpp"

namespace counterchain {

enum class Direction { encrypt, decrypt };

inline constexpr std::string_view auto_kernel = "auto";
inline constexpr std::string_view scalar_kernel = "scalar";

// Processes block i of `in` under the i-th 32 bytes of `keys`.
using KeyPerBlock = std::function<void(Direction, ByteView keys, ByteView in, MutableBytes out)>;

// One implementation of a cipher. All of a cipher's kernels give the same bytes.
struct Kernel {
  std::string_view name;
  // No branch or memory address depends on the key or the data, in any mode.
  bool constant_time = false;
  std::function<std::unique_ptr<BlockCipher>(ByteView key)> make{};
  // Set on all of a cipher's kernels if it takes block keys, and otherwise on none.
  KeyPerBlock key_per_block{};
};

// A published vector in hex, which every kernel must reproduce before its first use.
struct KnownAnswer {
  std::string_view key;
  std::string_view plaintext;
  std::string_view ciphertext;
};

struct Cipher {
  std::string_view name;
  std::size_t block_size = 0;
  std::size_t key_size = 0;
  // Why real data should not depend on it. Empty for a sound cipher.
  std::string_view weakness = "nobody has vetted it yet";
  // libgcrypt's number for it, if the library modes `ccm` and `gcm` apply.
  int gcrypt_algorithm = 0;
  KnownAnswer known_answer{};
  // Those that this CPU can run, the fastest first and `scalar` last.
  std::vector<Kernel> kernels{};
};

const std::vector<Cipher>& ciphers();

// The kernel of that name, or the fastest for `auto`. It has passed its self-test.
const Kernel& select_kernel(const Cipher& cipher, std::string_view name);

}  // namespace counterchain
