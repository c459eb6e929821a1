#pragma once

#include <memory>
#include <optional>
#include <string>

#include "common/base/buffer.hpp"
#include "common/base/file.hpp"

namespace counterchain {

class Input {
 public:
  virtual ~Input() = default;

  virtual std::string name() const = 0;
  // Known if the input can seek. Any thread may then read from any offset.
  virtual std::optional<std::uint64_t> size() const = 0;
  // Short only at the end. Without a size, each read follows the last.
  virtual std::size_t read(std::uint64_t offset, MutableBytes out) = 0;
  // May read ahead up to that offset.
  virtual bool has_byte_at(std::uint64_t offset) { return offset < size(); }

  virtual bool starts_with(std::string_view prefix);

  // Waits a moment for a stream's next bytes. If true, taking that many, and asking whether more
  // follow, will not wait.
  virtual bool await(std::size_t /*size*/) { return true; }
  // As read(), into a new buffer that has so much room after the bytes.
  virtual Buffer take(std::uint64_t offset, std::size_t size, std::size_t spare_room);
  // Those bytes will not be read again.
  virtual void forget(std::uint64_t /*offset*/, std::uint64_t /*size*/) {}

  // Its size is the device's, and says nothing about what was written to it.
  virtual bool is_device() const { return false; }
  virtual void check_unchanged() const {}
  // Lets that tell writes from other changes from now on. It adds about 10 ms to a run.
  virtual void watch() {}
  virtual const File* file() const { return nullptr; }
};

// "-" is stdin.
std::unique_ptr<Input> open_input(const std::string& path);

// What a shell command prints. It starts at the first read. If it fails, so does reaching the end.
std::unique_ptr<Input> command_input(const std::string& command);

// Bytes that the caller keeps alive.
class MemoryInput final : public Input {
 public:
  explicit MemoryInput(ByteView bytes, std::string name = "the message")
      : bytes_(bytes), name_(std::move(name)) {}

  std::string name() const override { return name_; }
  std::optional<std::uint64_t> size() const override { return bytes_.size(); }
  std::size_t read(std::uint64_t offset, MutableBytes out) override;

 private:
  ByteView bytes_;
  std::string name_;
};

}  // namespace counterchain
