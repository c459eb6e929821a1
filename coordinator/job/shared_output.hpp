#pragma once

#include <deque>

#include "common/task/task.hpp"
#include "coordinator/job/output.hpp"

namespace counterchain {

// The coordinator's part in an output that workers write: the pages that hold parts of two tasks.
class SharedOutput {
 public:
  SharedOutput(Output& output, Secret receipt_key)
      : output_(output), receipt_key_(std::move(receipt_key)) {}

  const Secret& receipt_key() const { return receipt_key_; }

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
    bool is_keyed;
    // A keyed one fills only the start.
    Digest digest{};

    bool operator==(const Receipt&) const = default;
  };

  static Receipt receipt_at(std::uint64_t offset, std::uint64_t size, ByteView digest);

  Output& output_;
  Secret receipt_key_;
  std::deque<Receipt> receipts_;
};

}  // namespace counterchain
