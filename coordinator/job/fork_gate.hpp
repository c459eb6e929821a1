#pragma once

namespace counterchain {

// While one lives, fork() waits, so that no child inherits a lock or a half-made change from its
// scope. That scope must be brief: no I/O, no callback, and no other of these.
class ForkGate {
 public:
  ForkGate();
  ForkGate(const ForkGate&) = delete;
  ForkGate& operator=(const ForkGate&) = delete;
  ~ForkGate();
};

}  // namespace counterchain
