#pragma once

#include <functional>
#include <string>

namespace counterchain {

// What a job has to say that is no failure, from the least urgent to the most.
enum class Notice {
  detail,
  info,
  warning,
  // Data is at risk.
  caution,
};

using Notify = std::function<void(Notice, const std::string&)>;

}  // namespace counterchain
