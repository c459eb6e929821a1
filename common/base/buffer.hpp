#pragma once

#include <cstdlib>
#include <memory>
#include <utility>

#include "common/base/bytes.hpp"

namespace counterchain {

// Bulk data with shared ownership, so that it passes between threads and to ZeroMQ uncopied.
class Buffer {
 public:
  Buffer() = default;
  // Uninitialised.
  explicit Buffer(std::size_t size) {
    // Aligned by hand: glibc's aligned allocation does not reuse a freed block of the same size.
    constexpr std::size_t cache_line = 64;
    std::size_t room = size + cache_line;
    void* start = std::malloc(room);
    if (start == nullptr) {
      throw std::bad_alloc();
    }
    owner_.reset(start, std::free);
    bytes_ = {static_cast<std::uint8_t*>(std::align(cache_line, size, start, room)), size};
  }
  Buffer(std::shared_ptr<void> owner, MutableBytes bytes)
      : owner_(std::move(owner)), bytes_(bytes) {}

  static Buffer copied(ByteView bytes) {
    Buffer buffer(bytes.size());
    copy_bytes(bytes, buffer.bytes());
    return buffer;
  }

  MutableBytes bytes() const { return bytes_; }
  std::size_t size() const { return bytes_.size(); }
  Buffer part(std::size_t offset, std::size_t size) const {
    return {owner_, bytes_.subspan(offset, size)};
  }

 private:
  std::shared_ptr<void> owner_;
  MutableBytes bytes_;
};

}  // namespace counterchain
