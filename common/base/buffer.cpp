#include "common/base/buffer.hpp"

#include <malloc.h>

#include <cstdlib>

namespace counterchain {

Buffer::Buffer(std::size_t size) {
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

Buffer Buffer::copied(ByteView bytes) {
  Buffer buffer(bytes.size());
  copy_bytes(bytes, buffer.bytes());
  return buffer;
}

void reuse_freed_buffers() {
#ifdef M_MMAP_THRESHOLD
  mallopt(M_MMAP_THRESHOLD, 8 * mebibyte);
  mallopt(M_TRIM_THRESHOLD, 32 * mebibyte);
#endif
}

}  // namespace counterchain
