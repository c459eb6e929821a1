#include "common/format/pack/compression.hpp"

#include <zstd.h>
#include <zstd_errors.h>

#include <array>
#include <numeric>

#include "common/base/error.hpp"

namespace counterchain {
namespace {

// Whether samples from all over it have about 7.9 bits of entropy in a byte, or more.
bool looks_random(ByteView cell) {
  constexpr std::size_t samples = 16;
  constexpr std::size_t sample_size = 256;
  if (cell.size() < 4 * samples * sample_size) {
    return false;
  }
  std::array<std::uint32_t, 256> counts{};
  for (std::size_t sample = 0; sample < samples; ++sample) {
    const std::size_t start = sample * (cell.size() - sample_size) / (samples - 1);
    for (const std::uint8_t byte : cell.subspan(start, sample_size)) {
      ++counts[byte];
    }
  }
  // Random bytes give 69,600, with a standard deviation of 360.
  return std::inner_product(counts.begin(), counts.end(), counts.begin(), 0U) < 74'600;
}

// With sound arguments, only memory can be lacking.
std::size_t unless_out_of_memory(std::size_t result) {
  if (ZSTD_isError(result) != 0) {
    throw std::bad_alloc();
  }
  return result;
}

// A lack of memory must not pass for damage.
bool is_malformed(std::size_t result) {
  if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation) {
    throw std::bad_alloc();
  }
  return ZSTD_isError(result) != 0;
}

}  // namespace

Compressor::Compressor(int level) : context_(ZSTD_createCCtx(), ZSTD_freeCCtx) {
  if (!context_) {
    throw std::bad_alloc();
  }
  ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, level);
}

MutableBytes Compressor::room_for(std::size_t size) {
  if (room_.size() < size) {
    room_ = Buffer(std::bit_ceil(size));
  }
  return room_.bytes();
}

std::size_t Compressor::shrink(MutableBytes cell) {
  if (looks_random(cell)) {
    return cell.size();
  }
  const MutableBytes room = room_for(ZSTD_compressBound(cell.size()));
  const std::size_t size = unless_out_of_memory(
      ZSTD_compress2(context_.get(), room.data(), room.size(), cell.data(), cell.size()));
  if (size >= cell.size()) {
    return cell.size();
  }
  copy_bytes(room.first(size), cell);
  return size;
}

void Compressor::add(ByteView bytes, bool is_last, const std::function<void(ByteView)>& write) {
  const MutableBytes room = room_for(ZSTD_CStreamOutSize());
  ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
  for (bool more = true; more;) {
    ZSTD_outBuffer out{room.data(), room.size(), 0};
    const std::size_t held = unless_out_of_memory(
        ZSTD_compressStream2(context_.get(), &out, &in, is_last ? ZSTD_e_end : ZSTD_e_continue));
    write(room.first(out.pos));
    more = is_last ? held != 0 : in.pos < in.size;
  }
}

Expander::Expander() : context_(ZSTD_createDCtx(), ZSTD_freeDCtx) {
  if (!context_) {
    throw std::bad_alloc();
  }
  // A long frame's own header would otherwise choose how much memory it gets.
  ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, 23);
}

bool Expander::expand(ByteView frame, MutableBytes cell) {
  const std::size_t size =
      ZSTD_decompressDCtx(context_.get(), cell.data(), cell.size(), frame.data(), frame.size());
  return !is_malformed(size) && size == cell.size();
}

std::size_t Expander::expand_some(ByteView& frame, MutableBytes out, const std::string& name) {
  ZSTD_inBuffer from{frame.data(), frame.size(), 0};
  ZSTD_outBuffer to{out.data(), out.size(), 0};
  const std::size_t wanted = ZSTD_decompressStream(context_.get(), &to, &from);
  if (is_malformed(wanted)) {
    throw Error(Failure::damaged, name + " is malformed: " + ZSTD_getErrorName(wanted));
  }
  frame = frame.subspan(from.pos);
  if (from.pos != 0 || to.pos != 0) {
    is_within_a_frame_ = wanted != 0;
  }
  return to.pos;
}

}  // namespace counterchain
