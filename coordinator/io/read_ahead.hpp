#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "common/base/file.hpp"

namespace counterchain {

// Brings a file from its disk into the page cache, ahead of threads that each read a part of it.
// Their reads arrive out of order, so the kernel's own reading ahead keeps starting again, in small
// requests and small pages. It changes no result, and so gives up quietly.
class ReadAhead {
 public:
  // The file must outlive it.
  explicit ReadAhead(const File& file) : file_(file) {}

  // Some thread will soon read those bytes. It follows only ranges that follow each other.
  void expect(std::uint64_t offset, std::uint64_t size);

 private:
  void run(const std::stop_token& stop);

  const File& file_;
  std::uint64_t run_start_ = 0;
  std::uint64_t run_end_ = 0;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  struct {
    std::uint64_t start = 0;
    std::uint64_t end = 0;
  } wanted_;
  std::jthread thread_;
};

}  // namespace counterchain
