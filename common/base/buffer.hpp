#pragma once

#include <memory>
#include <utility>

#include "common/base/bytes.hpp"

namespace counterchain {

// Bulk data with shared ownership, so that it passes between threads and to ZeroMQ uncopied.
class Buffer {
 public:
  Buffer() = default;
  // Uninitialised.
  explicit Buffer(std::size_t size);
  Buffer(std::shared_ptr<void> owner, MutableBytes bytes)
      : owner_(std::move(owner)), bytes_(bytes) {}

  static Buffer copied(ByteView bytes);

  MutableBytes bytes() const { return bytes_; }
  std::size_t size() const { return bytes_.size(); }
  Buffer part(std::size_t offset, std::size_t size) const {
    return {owner_, bytes_.subspan(offset, size)};
  }

 private:
  std::shared_ptr<void> owner_;
  MutableBytes bytes_;
};

// Has malloc keep freed buffers for reuse. By default each one goes back to the kernel, and the
// page faults on the next cost more than encrypting it.
void reuse_freed_buffers();

}  // namespace counterchain
