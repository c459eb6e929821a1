#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <stdexcept>

#include "common/base/bytes.hpp"

namespace counterchain::test {

enum class Side { start, end };

// Memory between two pages that cannot be touched, so that any step outside it is a crash.
class GuardPages {
 public:
  explicit GuardPages(std::size_t least_size)
      : size_(divide_rounding_up(least_size, page_) * page_),
        mapping_(static_cast<std::uint8_t*>(
            mmap(nullptr, size_ + 2 * page_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
    if (mapping_ == MAP_FAILED || mprotect(mapping_ + page_, size_, PROT_READ | PROT_WRITE) != 0) {
      throw std::runtime_error("cannot map guard pages");
    }
  }
  GuardPages(const GuardPages&) = delete;
  GuardPages& operator=(const GuardPages&) = delete;
  ~GuardPages() { munmap(mapping_, size_ + 2 * page_); }

  // They touch the guard on that side.
  MutableBytes room(std::size_t size, Side side) const {
    const MutableBytes all(mapping_ + page_, size_);
    return side == Side::start ? all.first(size) : all.last(size);
  }

  MutableBytes copy(ByteView bytes, Side side) const {
    copy_bytes(bytes, room(bytes.size(), side));
    return room(bytes.size(), side);
  }

 private:
  std::size_t page_ = getpagesize();
  std::size_t size_;
  std::uint8_t* mapping_;
};

}  // namespace counterchain::test
