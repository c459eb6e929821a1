#pragma once

#include <functional>
#include <string>

#include "common/base/bytes.hpp"

namespace counterchain::audit {

struct Allowance {
  // Beyond what this process has mapped already.
  std::size_t memory;
  unsigned cpu_seconds;
};

struct Confined {
  Bytes output{};
  // What the work threw, or that it died. Empty if it returned.
  std::string problem{};
};

// Runs `work` in a child process, which may crash or exceed its allowance without harming this one.
// The child keeps the user's rights. No other thread may be running.
Confined run_confined(const Allowance& allowance, const std::function<Bytes()>& work);

}  // namespace counterchain::audit
