#pragma once

#include <vector>

#include "coordinator/job/input.hpp"

namespace counterchain {

// A stream that has been read into memory, so that it can seek. It gives memory back as its bytes
// are forgotten, which makes room for an output that has to be held too.
class HeldInput final : public Input {
 public:
  // Stops reading once it has more than `most`.
  HeldInput(Input& stream, std::uint64_t most);

  std::string name() const override { return name_; }
  std::optional<std::uint64_t> size() const override { return size_; }
  std::size_t read(std::uint64_t offset, MutableBytes out) override;
  void forget(std::uint64_t offset, std::uint64_t size) override;

 private:
  struct Chunk {
    Buffer memory;
    std::size_t remembered;
  };

  // Calls `visit(chunk, offset in it, size)` for each part of the range that exists.
  template <typename Visit>
  void for_each_part(std::uint64_t offset, std::uint64_t size, Visit visit);

  std::string name_;
  std::uint64_t size_ = 0;
  std::vector<Chunk> chunks_;
};

}  // namespace counterchain
