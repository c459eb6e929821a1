#pragma once

#include <utility>

#include "common/base/bytes.hpp"

namespace counterchain {

// Starts libsodium. Cheap after the first call.
void require_sodium();

void wipe(void* data, std::size_t size);
void fill_random(MutableBytes out);
bool equal_in_constant_time(ByteView a, ByteView b);

// Key material. It wipes itself, compares in constant time and cannot be formatted into a log.
class Secret {
 public:
  Secret() = default;
  explicit Secret(std::size_t size) : bytes_(size) {}
  explicit Secret(ByteView bytes) : bytes_(copy_of(bytes)) {}
  explicit Secret(Bytes&& bytes) : bytes_(std::move(bytes)) {}
  Secret(const Secret&) = default;
  Secret(Secret&&) noexcept = default;
  Secret& operator=(Secret other) noexcept {
    bytes_.swap(other.bytes_);
    return *this;
  }
  ~Secret() { wipe(bytes_.data(), bytes_.size()); }

  static Secret random(std::size_t size);
  static Secret joined(ByteView first, ByteView second);

  ByteView view() const { return bytes_; }
  MutableBytes writable() { return bytes_; }
  std::size_t size() const { return bytes_.size(); }
  bool empty() const { return bytes_.empty(); }

  bool operator==(const Secret& other) const {
    return equal_in_constant_time(bytes_, other.bytes_);
  }

 private:
  Bytes bytes_;
};

}  // namespace counterchain
