#pragma once

#include "common/base/clock.hpp"
#include "coordinator/research/audit/check.hpp"

namespace counterchain::audit {

// Keeps a slow cipher out of the largest searches, and remembers that it did.
class Patience {
 public:
  Patience(const Subject& subject, const Cipher& cipher) {
    constexpr std::size_t blocks = 4096;
    const auto keyed = select_kernel(cipher, auto_kernel).make(Bytes(cipher.key_size));
    Bytes sample = SeededKeys(subject, "pace").draw_bytes(blocks * cipher.block_size);
    for (int trial = 0; trial < 5; ++trial) {
      const double start = thread_cpu_seconds();
      keyed->encrypt_blocks(sample, sample);
      seconds_ = std::min(seconds_, (thread_cpu_seconds() - start) / blocks / subject.threads);
    }
  }

  bool allows(std::uint64_t blocks, double most_seconds) {
    const bool fits = static_cast<double>(blocks) * seconds_ <= most_seconds;
    has_refused_ |= !fits;
    return fits;
  }
  bool has_refused() const { return has_refused_; }

 private:
  // For each block, on all the threads.
  double seconds_ = HUGE_VAL;
  bool has_refused_ = false;
};

}  // namespace counterchain::audit
