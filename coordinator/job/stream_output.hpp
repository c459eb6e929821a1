#pragma once

#include "coordinator/job/output.hpp"

namespace counterchain {

// A pipe, a socket, a device, or any other open file that is written from where it stands.
class StreamOutput final : public Output {
 public:
  StreamOutput(File file, Caller caller);

  bool seekable() const override { return false; }
  void write(std::uint64_t offset, ByteView bytes) override { write_for(caller_, offset, bytes); }
  void write_for(const Caller& caller, std::uint64_t offset, ByteView bytes) override;
  void commit() override;
  bool is_device() const override { return S_ISBLK(type_); }
  bool is_terminal() const override;
  const File* file() const override { return &file_; }

 private:
  bool is_stored() const { return S_ISREG(type_) || is_device(); }
  // Repeats a call that does not wait, and returns how many bytes it has passed on.
  std::size_t when_there_is_room(const Caller& caller, const std::function<ssize_t()>& call) const;
  std::size_t write_some(const Caller& caller, ByteView bytes) const;

  File file_;
  mode_t type_;
  Caller caller_;
  Pipe relay_;
  std::uint64_t written_ = 0;
};

}  // namespace counterchain
