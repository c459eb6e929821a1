#pragma once

#include <optional>

#include "common/base/key_text.hpp"

namespace counterchain {

// The stdin of a worker that a coordinator has started, and that must not outlive it.
class Tether {
 public:
  // A link that is cut closes nothing, so over one the coordinator must keep writing.
  explicit Tether(std::optional<double> longest_silence = {});

  // Waits for the first line with a key.
  PublicKey read_coordinator_key();

  // How soon to ask holds() again. Negative for no sooner than there is something to read.
  double poll_seconds() const;
  bool holds(bool is_readable);

 private:
  std::optional<double> longest_silence_;
  double silence_ = 0;
  double asked_at_;
};

}  // namespace counterchain
