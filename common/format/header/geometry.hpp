#pragma once

#include <algorithm>

#include "common/format/header/header.hpp"
#include "common/format/segment/segment.hpp"

namespace counterchain {

// Where each segment lies, in the plaintext and in the sealed file.
class Geometry {
 public:
  Geometry(const Scheme& scheme, std::uint64_t segment_size, std::uint64_t header_size)
      : scheme_(scheme),
        segment_size_(segment_size),
        header_size_(header_size),
        stride_(sealed_segment_size(scheme, segment_size)) {}
  explicit Geometry(const Container& container)
      : Geometry(container.scheme, container.segment_size, container.header_bytes.size()) {}

  // The stored size of every segment but the last.
  std::uint64_t stride() const { return stride_; }
  std::uint64_t plaintext_start(std::uint64_t index) const { return index * segment_size_; }
  std::uint64_t stored_start(std::uint64_t index) const { return header_size_ + index * stride_; }

  std::uint64_t segments_in(std::uint64_t file_size) const {
    return divide_rounding_up(file_size - header_size_, stride_);
  }

  // Only the last segment can prove that an offset lies beyond the end, so it stands for those.
  std::uint64_t segment_for(std::uint64_t offset, std::uint64_t file_size) const {
    return std::min(offset / segment_size_, std::max<std::uint64_t>(1, segments_in(file_size)) - 1);
  }

  std::uint64_t most_plaintext_in(std::uint64_t file_size) const {
    const std::uint64_t last = segment_for(UINT64_MAX, file_size);
    return plaintext_start(last) + (file_size - stored_start(last));
  }

  std::uint64_t file_size_for(std::uint64_t plaintext_size) const {
    const std::uint64_t last = plaintext_size == 0 ? 0 : (plaintext_size - 1) / segment_size_;
    return stored_start(last) +
           sealed_segment_size(scheme_, plaintext_size - plaintext_start(last));
  }

 private:
  Scheme scheme_;
  std::uint64_t segment_size_;
  std::uint64_t header_size_;
  std::uint64_t stride_;
};

}  // namespace counterchain
