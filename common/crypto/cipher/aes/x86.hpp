#pragma once

#include <optional>

#include "common/crypto/cipher/aes/routines.hpp"
#include "common/crypto/cipher/cipher.hpp"

namespace counterchain::aes {

// The kernels on AES instructions that this CPU can run, the fastest first. Without `rounds`, they
// run as many as the key's size calls for.
std::vector<Kernel> x86_kernels(std::optional<unsigned> rounds = {});

// What those kernels make, with its round keys for the loops that also hash.
class ExpandedAes : public BlockCipher {
 public:
  ExpandedAes(const Routines& routines, ByteView key, std::optional<unsigned> rounds);
  ~ExpandedAes() override;

  const Routines& routines() const { return routines_; }
  const RoundKeys& encryption() const { return encryption_; }
  const RoundKeys& decryption() const { return decryption_; }

 private:
  const Routines& routines_;
  RoundKeys encryption_;
  RoundKeys decryption_;
};

}  // namespace counterchain::aes
