#pragma once

#include <cstdio>
#include <cstdlib>

#include "common/base/bytes.hpp"
#include "common/base/error.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

namespace counterchain::fuzz {

inline void require(bool condition, const char* promise) {
  if (!condition) {
    std::fprintf(stderr, "broken: %s\n", promise);
    std::abort();
  }
}

// Bad input may end in an Error, and in nothing else. Returns whether the action succeeded.
template <typename Action>
bool attempt(Action action) {
  try {
    action();
    return true;
  } catch (const Error& error) {
    require(*error.what() != '\0', "an error names its cause");
    return false;
  }
}

}  // namespace counterchain::fuzz
