#pragma once

#include "common/task/segment_cursor.hpp"

namespace counterchain {

// Seals a file on the thread that has its plaintext, with no job. It wipes what it has held.
class SealedWriter {
 public:
  // `write` gets the file's bytes in order.
  using Write = std::function<void(std::uint64_t offset, ByteView bytes)>;
  SealedWriter(Container container, Write write, std::string_view kernel = auto_kernel);

  void add(ByteView plaintext);
  void finish() { seal_held(true); }

 private:
  void seal_held(bool last);

  SegmentCursor cursor_;
  Write write_;
  Secret held_;
  std::size_t held_size_ = 0;
};

Bytes sealed_bytes(const Container& container, ByteView plaintext);

}  // namespace counterchain
