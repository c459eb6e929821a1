#pragma once

#include <functional>
#include <memory>

#include "common/base/buffer.hpp"

struct ZSTD_CCtx_s;
struct ZSTD_DCtx_s;

namespace counterchain {

// Zero is none of them.
inline constexpr int least_compression = -100;
inline constexpr int max_compression = 22;

// Makes zstd frames. It is for one thread.
class Compressor {
 public:
  explicit Compressor(int level);

  // Puts a frame in the cell's place if that is smaller, and returns the size of what is there.
  std::size_t shrink(MutableBytes cell);
  // One long frame, a piece at a time.
  void add(ByteView bytes, bool is_last, const std::function<void(ByteView)>& write);

 private:
  MutableBytes room_for(std::size_t size);

  std::shared_ptr<ZSTD_CCtx_s> context_;
  Buffer room_;
};

// Reads them, likewise.
class Expander {
 public:
  Expander();

  // False unless the frame holds exactly as much as the cell.
  bool expand(ByteView frame, MutableBytes cell);
  // Takes from the front of `frame`, and returns how much of `out` it has filled. Throws if the
  // frame is malformed.
  std::size_t expand_some(ByteView& frame, MutableBytes out, const std::string& name);
  bool is_within_a_frame() const { return is_within_a_frame_; }

 private:
  std::shared_ptr<ZSTD_DCtx_s> context_;
  bool is_within_a_frame_ = false;
};

}  // namespace counterchain
