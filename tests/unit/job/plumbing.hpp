#pragma once

#include <atomic>

#include "coordinator/job/jobs.hpp"
#include "coordinator/pool/thread_pool.hpp"

namespace counterchain::test {

// Memory that behaves as a pipe does, and throws if it is made to seek.
class PipeInput final : public Input {
 public:
  explicit PipeInput(ByteView bytes) : memory_(bytes) {}

  std::string name() const override { return "the pipe"; }
  std::optional<std::uint64_t> size() const override { return std::nullopt; }
  bool has_byte_at(std::uint64_t offset) override { return memory_.has_byte_at(offset); }
  // It stalls now and then.
  bool await(std::size_t /*size*/) override { return ++waits_ % 5 > 1; }

  std::size_t read(std::uint64_t offset, MutableBytes out) override {
    if (offset != position_) {
      throw std::logic_error("a pipe was read out of order");
    }
    position_ += memory_.read(offset, out);
    return position_ - offset;
  }

 private:
  MemoryInput memory_;
  std::uint64_t position_ = 0;
  unsigned waits_ = 0;
};

// A file with a bad sector, which may be on a device.
class DiskInput final : public Input {
 public:
  explicit DiskInput(ByteView bytes) : memory_(bytes) {}

  std::string name() const override { return "the disk"; }
  std::optional<std::uint64_t> size() const override { return memory_.size(); }
  bool is_device() const override { return device; }

  std::size_t read(std::uint64_t offset, MutableBytes out) override {
    if (bad_byte >= offset && bad_byte - offset < out.size() && failures_left-- > 0) {
      throw Error(Failure::io, "cannot read the disk: Input/output error");
    }
    return memory_.read(offset, out);
  }

  bool device = false;
  std::uint64_t bad_byte = UINT64_MAX;
  std::atomic<int> failures_left = 1000;

 private:
  MemoryInput memory_;
};

class PipeOutput final : public Output {
 public:
  bool seekable() const override { return false; }

  void write(std::uint64_t offset, ByteView more) override {
    if (offset != bytes.size()) {
      throw std::logic_error("a pipe was written out of order");
    }
    append(bytes, more);
  }

  Bytes bytes;
};

// A job's input, output and threads, which a seed chooses among files and pipes.
class Plumbing {
 public:
  Plumbing(ByteView in, std::uint64_t seed)
      : file_in_(in),
        pipe_in_(in),
        pool_(make_thread_pool(static_cast<unsigned>(1 + seed / 4 % 5))),
        context{seed % 2 == 0 ? static_cast<Input&>(file_in_) : pipe_in_,
                seed / 2 % 2 == 0 ? static_cast<Output&>(file_out_) : pipe_out_, *pool_} {}

  const Bytes& written() const {
    return context.output.seekable() ? file_out_.bytes() : pipe_out_.bytes;
  }

 private:
  MemoryInput file_in_;
  PipeInput pipe_in_;
  MemoryOutput file_out_;
  PipeOutput pipe_out_;
  std::unique_ptr<Pool> pool_;

 public:
  JobContext context;
};

}  // namespace counterchain::test
