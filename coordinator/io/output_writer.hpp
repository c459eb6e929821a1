#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "common/base/buffer.hpp"
#include "coordinator/io/output.hpp"

namespace counterchain {

// Writes a job's results to a file or a pipe on a thread of its own, so that the job's thread can
// read meanwhile. Other outputs, and short ones, are written at once.
class OutputWriter {
 public:
  OutputWriter(Output& output, const Caller& caller) : output_(output), caller_(caller) {}

  // Keeps their order. It waits while a few are unwritten.
  void write(std::uint64_t offset, const Buffer& data);
  // Throws if a write has failed.
  void check() const;
  // Waits for all of them. Later ones are written at once.
  void finish();

 private:
  void serve(const std::stop_token& stop);
  void wait_until_fewer_than(std::size_t writes);

  Output& output_;
  const Caller& caller_;
  std::uint64_t written_at_once_ = 0;
  bool may_start_ = true;
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  // With their offsets, and with the one that is being written.
  std::deque<std::pair<std::uint64_t, Buffer>> unwritten_;
  std::exception_ptr failure_;
  std::jthread thread_;
};

}  // namespace counterchain
