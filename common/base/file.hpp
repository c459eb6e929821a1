#pragma once

#include <sys/stat.h>

#include <optional>
#include <string>

#include "common/base/bytes.hpp"
#include "common/base/error.hpp"

namespace counterchain {

// "<what>: <errno's text>", with any limit behind it as the hint.
[[noreturn]] void throw_system_error(const std::string& what, Failure failure = Failure::io);

Error changed_while_read(const std::string& name);

// What shows that a file has changed.
struct FileStamp {
  std::uint64_t size = 0;
  std::int64_t modified_nanoseconds = 0;
  std::int64_t changed_nanoseconds = 0;

  bool operator==(const FileStamp&) const = default;
};

FileStamp stamp_of(const struct stat& status);
// As stamps give a time.
std::int64_t nanoseconds_of(const timespec& time);
// By size and modification time, which a mount may round. Its ctime may be its own.
bool same_on_another_mount(const FileStamp& a, const FileStamp& b);

// An open descriptor, whose errors name the file. Calls with an offset are safe from any thread.
class File {
 public:
  File() = default;
  File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}
  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  static File open(const std::string& path, int flags, Failure failure = Failure::io);
  static File duplicate(int descriptor, std::string name);

  int descriptor() const { return descriptor_; }
  const std::string& name() const { return name_; }
  // A network mount may answer from its cache, so this is for what does not change.
  struct stat status() const;
  struct stat fresh_status() const;
  FileStamp stamp() const { return stamp_of(fresh_status()); }
  // Leads to this very file, whatever its name is by now.
  std::string path_in_proc() const;

  // Short only at the end of the file. Without an offset, at the file's own position.
  std::size_t read(MutableBytes out, std::optional<std::uint64_t> offset = {}) const;
  // What one read gives, which is none at the end. Nothing if it would wait longer than that.
  std::optional<std::size_t> read_within(MutableBytes out, double seconds) const;
  void write(ByteView bytes, std::optional<std::uint64_t> offset = {}) const;

  // Where the file system can.
  void sync() const;
  // Starts writing its changed pages back, and drops the others from the page cache. Errors are
  // left for the next sync.
  void leave_cache() const;
  // Reports the write errors that some file systems hold back until now.
  void close();

 private:
  int descriptor_ = -1;
  std::string name_;
};

// On some mounts it is also true of two files, which handle_of() may tell apart.
inline bool same_file(const struct stat& a, const struct stat& b) {
  return a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

struct Pipe {
  File reading;
  File writing;
};

Pipe make_pipe(const std::string& name);

// Lets a pipe hold a whole task, if it is one and the system allows.
void widen_pipe(const File& file);

// A new one, with mode 0700, under TMPDIR.
std::string make_private_directory();

// Files being written have such names, and workers write to no others.
std::string temporary_file_name();
std::string temporary_file_name(std::string_view label);
bool is_temporary_file_name(std::string_view name);
void require_temporary_name(std::string_view path);

}  // namespace counterchain
