#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace counterchain {

// The values are the programs' exit codes, and travel in workers' replies.
enum class Failure {
  damaged = 1,
  usage = 2,
  io = 3,
  workers = 4,
  wrong_key = 5,
};

// Every expected failure: a cause for the `error:` line, and a next step for the `hint:` line.
class Error : public std::runtime_error {
 public:
  Error(Failure failure, const std::string& cause, std::string hint = {})
      : std::runtime_error(cause), failure_(failure), hint_(std::move(hint)) {}

  Failure failure() const { return failure_; }
  const std::string& hint() const { return hint_; }

 private:
  Failure failure_;
  std::string hint_;
};

}  // namespace counterchain
