#pragma once

#include <array>

#include "common/base/secret.hpp"

namespace counterchain {

void wipe_vector_registers();

template <std::size_t size>
[[gnu::noinline]] void wipe_stack() {
  std::array<std::uint8_t, size> frames;
  wipe(frames.data(), frames.size());
}

// Clears what a kernel's loop has just left behind: the vector registers, and so much of the stack
// below the caller, where the compiler may have put round keys.
template <std::size_t size = 4 * kibibyte>
[[gnu::always_inline]] inline void wipe_traces() {
  wipe_vector_registers();
  wipe_stack<size>();
  // A tail call would start from above the caller's frame, and so end too high.
  asm volatile("");
}

}  // namespace counterchain
