#pragma once

#include <atomic>
#include <mutex>

#include "common/base/file.hpp"

namespace counterchain {

// Writes much to a regular file that will be synced, from any thread. The disk works meanwhile, and
// what it has taken leaves the page cache, where it would push out other programs' data.
class BulkWriter {
 public:
  // The file leaves the cache when a write passes a multiple of this, so a smaller one stays.
  static constexpr std::uint64_t step = 16 * mebibyte;
  static bool passes_a_step(ByteView bytes, std::uint64_t offset) {
    return offset / step != (offset + bytes.size()) / step;
  }

  // The file must outlive it.
  explicit BulkWriter(const File& file);

  void write(ByteView bytes, std::uint64_t offset);

 private:
  const File& file_;
  bool takes_turns_;
  std::mutex turn_;
  std::atomic<std::uint64_t> written_ = 0;
};

}  // namespace counterchain
