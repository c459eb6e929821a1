#pragma once

#include <sys/mman.h>

#include "coordinator/io/input.hpp"

namespace counterchain {

// A stream that has been read into memory, so that it can seek. It gives memory back as its bytes
// are forgotten, which makes room for an output that has to be held too.
class HeldInput final : public Input {
 public:
  // Stops reading once it has more than `most`.
  HeldInput(Input& stream, std::uint64_t most) : name_(stream.name()) {
    while (size_ <= most && stream.has_byte_at(size_)) {
      const Buffer memory = mapped_chunk();
      chunks_.push_back({memory, stream.read(size_, memory.bytes())});
      size_ += chunks_.back().remembered;
    }
    stream.check_unchanged();
  }

  std::string name() const override { return name_; }
  std::optional<std::uint64_t> size() const override { return size_; }

  std::size_t read(std::uint64_t offset, MutableBytes out) override {
    std::size_t done = 0;
    for_each_part(offset, out.size(), [&](const Chunk& chunk, std::size_t from, std::size_t count) {
      copy_bytes(chunk.memory.bytes().subspan(from, count), out.subspan(done));
      done += count;
    });
    return done;
  }

  void forget(std::uint64_t offset, std::uint64_t size) override {
    for_each_part(offset, size, [](Chunk& chunk, std::size_t /*from*/, std::size_t count) {
      chunk.remembered -= count;
      if (chunk.remembered == 0) {
        chunk.memory = {};
      }
    });
  }

 private:
  static constexpr std::size_t chunk_size = mebibyte;

  struct Chunk {
    Buffer memory;
    std::size_t remembered;
  };

  // malloc would keep what is freed for this thread alone.
  static Buffer mapped_chunk() {
    void* start =
        mmap(nullptr, chunk_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) {
      throw std::bad_alloc();
    }
    return {std::shared_ptr<void>(start, [](void* mapped) { munmap(mapped, chunk_size); }),
            {static_cast<std::uint8_t*>(start), chunk_size}};
  }

  // Calls `visit(chunk, offset in it, size)` for each part of the range that exists.
  template <typename Visit>
  void for_each_part(std::uint64_t offset, std::uint64_t size, Visit visit) {
    for (const std::uint64_t end = std::min(offset + size, size_); offset < end;) {
      const std::size_t count = std::min(end - offset, chunk_size - offset % chunk_size);
      visit(chunks_[offset / chunk_size], offset % chunk_size, count);
      offset += count;
    }
  }

  std::string name_;
  std::uint64_t size_ = 0;
  std::vector<Chunk> chunks_;
};

}  // namespace counterchain
