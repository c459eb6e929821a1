#pragma once

#include <array>

#include "common/base/secret.hpp"
#include "common/crypto/cipher/aes/routines.hpp"
#include "common/crypto/cipher/cipher.hpp"

namespace counterchain::aes {

// The kernels on AES instructions that this CPU can run, the fastest first.
std::vector<Kernel> x86_kernels(bool with_block_keys);

// What those kernels make, with its round keys for loops that live elsewhere.
class ExpandedAes : public BlockCipher {
 public:
  explicit ExpandedAes(ByteView key);
  ~ExpandedAes() override;

  const RoundKeys& encryption() const { return encryption_; }
  const RoundKeys& decryption() const { return decryption_; }

 private:
  RoundKeys encryption_;
  RoundKeys decryption_;
};

// Clears the frames that a routine has just left, where the compiler may have put round keys.
template <std::size_t size = 4 * kibibyte>
[[gnu::noinline]] void wipe_stack() {
  std::array<std::uint8_t, size> frames;
  wipe(frames.data(), frames.size());
}

}  // namespace counterchain::aes
