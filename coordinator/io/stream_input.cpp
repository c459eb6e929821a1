#include "coordinator/io/stream_input.hpp"

#include <algorithm>
#include <cmath>

#include "common/base/clock.hpp"
#include "common/crypto/cipher/block_cipher.hpp"

namespace counterchain {

std::size_t StreamInput::read(std::uint64_t offset, MutableBytes out) {
  require_position(offset);
  std::size_t count = std::min(held_, out.size());
  copy_bytes(ahead_.bytes().first(count), out);
  ahead_ = ahead_.part(count, ahead_.size() - count);
  held_ -= count;
  pull(out, count, HUGE_VAL);
  position_ += count;
  return count;
}

bool StreamInput::has_byte_at(std::uint64_t offset) {
  if (offset >= position_) {
    read_ahead(offset - position_ + 1, HUGE_VAL);
  }
  return offset < position_ + held_;
}

bool StreamInput::starts_with(std::string_view prefix) {
  require_position(0);
  read_ahead(prefix.size(), HUGE_VAL);
  return text_of(ahead_.bytes().first(held_)).starts_with(prefix);
}

bool StreamInput::await(std::size_t size) {
  // Long enough for a busy pipe never to notice, and too short for a user to.
  constexpr double moment_seconds = 0.02;
  // With room for padding, so that take() need not copy.
  reserve(size + max_block_size);
  read_ahead(size + 1, wall_seconds() + moment_seconds);
  return ended_ || held_ > size;
}

Buffer StreamInput::take(std::uint64_t offset, std::size_t size, std::size_t spare_room) {
  require_position(offset);
  reserve(size + spare_room);
  read_ahead(size, HUGE_VAL);
  const std::size_t count = std::min(size, held_);
  Buffer taken = ahead_.part(0, count + spare_room);
  // A small task must not keep a large buffer alive.
  if (taken.size() < ahead_.size() / 2) {
    taken = Buffer(taken.size());
    copy_bytes(ahead_.bytes().first(count), taken.bytes());
  }
  held_ -= count;
  ahead_ = Buffer::copied(ahead_.bytes().subspan(count, held_));
  position_ += count;
  return taken;
}

void StreamInput::require_position(std::uint64_t offset) const {
  if (offset != position_) {
    throw Error(Failure::io, name() + " cannot seek");
  }
}

void StreamInput::reserve(std::size_t size) {
  if (ahead_.size() < size) {
    const Buffer larger(size);
    copy_bytes(ahead_.bytes().first(held_), larger.bytes());
    ahead_ = larger;
  }
}

void StreamInput::read_ahead(std::size_t size, double deadline) {
  reserve(size);
  pull(ahead_.bytes().first(size), held_, deadline);
}

void StreamInput::pull(MutableBytes out, std::size_t& filled, double deadline) {
  while (!ended_ && filled < out.size()) {
    const double left = deadline - wall_seconds();
    if (left <= 0) {
      return;
    }
    const std::optional<std::size_t> count =
        read_within(out.subspan(filled), std::min(left, pulse_seconds));
    filled += count.value_or(0);
    ended_ = count == 0U;
    caller_.pulse();
  }
}

}  // namespace counterchain
