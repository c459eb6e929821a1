#pragma once

#include "common/base/buffer.hpp"
#include "common/base/caller.hpp"
#include "common/base/file.hpp"

namespace counterchain {

// An open file, which can tell whether its content has changed while it was read.
class WatchedFile {
 public:
  // Without a file, nothing ever changes.
  WatchedFile() = default;
  explicit WatchedFile(File file) : file_(std::move(file)), at_start_(file_.fresh_status()) {}

  const File* file() const { return file_.descriptor() < 0 ? nullptr : &file_; }
  bool is_device() const { return S_ISBLK(at_start_.st_mode); }
  void check_unchanged() const;
  // Lets that tell writes from other changes from now on. It adds about 10 ms to a run.
  void watch();
  Error changed(std::string_view how = {}) const;

 private:
  File file_;
  // inotify, once it is asked for and if it can be had.
  File watch_;
  bool watched_ = false;
  struct stat at_start_{};
  mutable std::uint32_t events_ = 0;
};

class Input {
 public:
  virtual ~Input() = default;

  virtual std::string name() const = 0;
  // Known if the input can seek.
  virtual std::optional<std::uint64_t> size() const = 0;
  virtual bool is_for_any_thread() const { return size().has_value(); }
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
  // Some thread will soon read those bytes.
  virtual void expect(std::uint64_t /*offset*/, std::uint64_t /*size*/) {}
  // Those bytes will not be read again.
  virtual void forget(std::uint64_t /*offset*/, std::uint64_t /*size*/) {}
  // For whoever reads its descriptor next.
  virtual void move_to_end() {}

  // Its size is the device's, and says nothing about what was written to it.
  virtual bool is_device() const { return file() != nullptr && watched_.is_device(); }
  virtual void check_unchanged() const { watched_.check_unchanged(); }
  // As WatchedFile::watch().
  virtual void watch() { watched_.watch(); }
  // Those two are to look at a file from which its bytes come indirectly, as through gzip.
  void rest_on(File file) {
    read_from(std::move(file));
    is_indirect_ = true;
  }
  // Null if it is not read from one.
  const File* file() const { return is_indirect_ ? nullptr : watched_.file(); }
  // Its offsets are those of a regular file.
  bool is_whole_file() const {
    return file() != nullptr && S_ISREG(file()->status().st_mode) &&
           size().value_or(0) == file()->stamp().size;
  }

 protected:
  // Of `out`, read at that offset of an input with a size.
  MutableBytes part_that_exists(std::uint64_t offset, MutableBytes out) const {
    return out.first(std::min(out.size(), *size() - std::min(offset, *size())));
  }
  void read_from(File file) { watched_ = WatchedFile(std::move(file)); }
  Error changed() const { return watched_.changed(); }

 private:
  WatchedFile watched_;
  bool is_indirect_ = false;
};

// From where the file stands.
std::unique_ptr<Input> input_of(File file, const Caller& caller);
// "-" is stdin.
std::unique_ptr<Input> open_input(const std::string& path, const Caller& caller = {});

// What a shell command prints. It starts at the first read. If it fails, so does reaching the end.
std::unique_ptr<Input> command_input(const std::string& command, const Caller& caller);

// Bytes that the caller keeps alive.
class MemoryInput final : public Input {
 public:
  explicit MemoryInput(ByteView bytes, std::string name = "the message")
      : bytes_(bytes), name_(std::move(name)) {}

  std::string name() const override { return name_; }
  std::optional<std::uint64_t> size() const override { return bytes_.size(); }
  std::size_t read(std::uint64_t offset, MutableBytes out) override {
    const std::size_t count = part_that_exists(offset, out).size();
    if (count != 0) {
      copy_bytes(bytes_.subspan(offset, count), out);
    }
    return count;
  }

 private:
  ByteView bytes_;
  std::string name_;
};

}  // namespace counterchain
