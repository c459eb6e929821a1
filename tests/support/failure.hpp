#pragma once

#include <gtest/gtest.h>

#include <functional>

#include "common/base/error.hpp"

namespace counterchain::test {

// Succeeds if `action` throws an Error of that kind whose cause or hint holds `words`.
inline testing::AssertionResult fails(Failure failure, std::string_view words,
                                      const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    const std::string text = error.what() + ("\n" + error.hint());
    if (error.failure() == failure && text.find(words) != std::string::npos) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure()
           << "failure " << static_cast<int>(error.failure()) << ": " << text;
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace counterchain::test
