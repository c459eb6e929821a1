#pragma once

#include <atomic>
#include <mutex>

#include "common/base/file_system.hpp"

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
  explicit BulkWriter(const File& file) : file_(file), takes_turns_(admits_one_writer(file)) {}

  void write(ByteView bytes, std::uint64_t offset) {
    {
      const auto turn = takes_turns_ ? std::unique_lock(turn_) : std::unique_lock<std::mutex>();
      file_.write(bytes, offset);
    }
    // The count serves a file that is filled from many places, and the offset, one that many
    // processes fill.
    if (passes_a_step(bytes, written_.fetch_add(bytes.size())) || passes_a_step(bytes, offset)) {
      file_.leave_cache();
    }
  }

 private:
  const File& file_;
  bool takes_turns_;
  std::mutex turn_;
  std::atomic<std::uint64_t> written_ = 0;
};

}  // namespace counterchain
