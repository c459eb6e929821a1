#pragma once

#include <filesystem>

#include "common/base/caller.hpp"
#include "common/base/file.hpp"

namespace counterchain {

class Output {
 public:
  virtual ~Output() = default;

  // If so, any thread may write at any offset within the size. If not, writes come in order.
  virtual bool seekable() const = 0;
  virtual void write(std::uint64_t offset, ByteView bytes) = 0;
  // That, from the thread of this caller. Only an output with a file() takes it.
  virtual void write_for(const Caller& /*caller*/, std::uint64_t offset, ByteView bytes) {
    write(offset, bytes);
  }
  virtual void resize(std::uint64_t /*size*/) {}
  // The job has succeeded, so make the result visible.
  virtual void commit() {}
  // Has that save any file that it would replace, with a warning that gives the reason.
  virtual void keep_old_file(const std::string& /*reason*/) {}

  // Writing to it destroys what it held at once.
  virtual bool is_device() const { return false; }
  virtual bool is_terminal() const { return false; }
  // Null if it is not written to one.
  virtual const File* file() const { return nullptr; }
  // By which workers can open it, if they can.
  virtual std::filesystem::path temporary_path() const { return {}; }
  // Puts it beyond the reach of those that have.
  virtual void move_to_new_file() {}
};

// A file that the output must not be, and what to call it.
struct ProtectedFile {
  struct stat status;
  std::string role;
  // Only writing into it would do harm.
  bool may_be_replaced = false;
  // As handle_of() gives it.
  std::string handle{};

  // In doubt it is true.
  bool may_be(const File& other) const;
};

ProtectedFile protect(const File& file, std::string role, bool may_be_replaced = false);

// Adds it if it exists. "-" may be stdin.
void protect_text_file(const std::string& path, const std::string& role,
                       std::vector<ProtectedFile>& files);

// Throws for an output such as me@host:backup, which other tools take for another host's.
void refuse_remote_name(const std::string& path);

// For an output that is a regular file.
struct FileSettings {
  bool force = false;
  // Less the umask.
  mode_t mode = 0666;
  // Of the file that is there now. It gets that file's rights and extended attributes, and
  // replaces no other.
  bool is_new_version = false;
  // Workers will open it by name, through the directory's group unless they run as this user.
  bool for_workers = false;
  bool workers_are_own = false;
};

// "-" is stdout. A regular file is replaced as a whole; a device or FIFO is written directly.
std::unique_ptr<Output> open_output(const std::string& path, const FileSettings& settings,
                                    const std::vector<ProtectedFile>& protected_files = {},
                                    const Caller& caller = {});
std::unique_ptr<Output> output_of(File file, const std::vector<ProtectedFile>& protected_files,
                                  const Caller& caller);

class NoOutput final : public Output {
 public:
  bool seekable() const override { return true; }
  void write(std::uint64_t /*offset*/, ByteView /*bytes*/) override {}
};

// Reusing one for messages of one size costs no allocation.
class MemoryOutput : public Output {
 public:
  bool seekable() const override { return true; }
  void write(std::uint64_t offset, ByteView bytes) override {
    if (offset + bytes.size() > bytes_.size()) {
      bytes_.resize(offset + bytes.size());
    }
    copy_bytes(bytes, MutableBytes(bytes_).subspan(offset));
  }
  void resize(std::uint64_t size) override { bytes_.resize(size); }

  const Bytes& bytes() const { return bytes_; }
  Bytes& bytes() { return bytes_; }

 private:
  Bytes bytes_;
};

}  // namespace counterchain
