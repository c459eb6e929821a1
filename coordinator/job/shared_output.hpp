#pragma once

#include <deque>

#include "common/task/task.hpp"
#include "coordinator/job/output.hpp"

namespace counterchain {

// The coordinator's part in an output that workers write: the pages that hold parts of two tasks.
class SharedOutput {
 public:
  explicit SharedOutput(Output& output) : output_(output) {}

  // Writes what the task's node has left out.
  void complete(const Task& task, const Result& result);
  // For other bytes that the coordinator writes.
  void note(std::uint64_t offset, ByteView bytes);

  // Throws unless the storage holds all that was written.
  void read_back(const Caller& caller) const;

 private:
  struct Receipt {
    std::uint64_t offset;
    std::uint64_t size;
    Digest digest;
  };

  Output& output_;
  std::deque<Receipt> receipts_;
};

}  // namespace counterchain
