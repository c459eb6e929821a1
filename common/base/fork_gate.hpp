#pragma once

#include <cstdint>

namespace counterchain {

// While one lives, fork() waits, so that no child inherits a lock or a half-made change from its
// scope. That scope must be brief: no I/O, no callback, and no other gate of its kind.
class ForkGate {
 public:
  // An inner one is for a call into a library, and may lie in an outer one. A fork closes it only
  // once all outer ones are clear, since those may be waiting for a thread that needs it.
  enum class Kind : std::uint8_t { outer, inner };

  explicit ForkGate(Kind kind = Kind::outer);
  ForkGate(const ForkGate&) = delete;
  ForkGate& operator=(const ForkGate&) = delete;
  ~ForkGate();

 private:
  Kind kind_;
};

}  // namespace counterchain
