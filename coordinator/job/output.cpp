#include "coordinator/job/output.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <fnmatch.h>
#include <unistd.h>

#include <cerrno>
#include <climits>

#include "common/base/file_status.hpp"
#include "common/base/text.hpp"
#include "common/base/units.hpp"
#include "coordinator/job/stream_output.hpp"

namespace counterchain {
namespace {

class FileOutput final : public Output {
 public:
  FileOutput(const std::string& path, const Replacement::Settings& settings, const Caller& caller)
      : replacement_(path, settings, caller) {}

  bool seekable() const override { return replacement_.seekable(); }
  void write(std::uint64_t offset, ByteView bytes) override { replacement_.write(offset, bytes); }
  void resize(std::uint64_t size) override { replacement_.resize(size); }
  void commit() override { replacement_.commit(); }
  const File* file() const override { return &replacement_.file(); }
  std::filesystem::path temporary_path() const override { return replacement_.temporary_path(); }
  void move_to_new_file() override { replacement_.move_to_new_file(); }
  void keep_old_file(const std::string& reason) override { replacement_.keep_old_file(reason); }

 private:
  Replacement replacement_;
};

void refuse_protected(const File& output, const std::vector<ProtectedFile>& files, bool replaces) {
  const mode_t type = output.status().st_mode;
  // A terminal or a socket can be read and written at once.
  if (S_ISCHR(type) || S_ISSOCK(type)) {
    return;
  }
  for (const ProtectedFile& file : files) {
    if (!(replaces && file.may_be_replaced) && file.may_be(output)) {
      throw Error(Failure::usage,
                  fmt::format("{} is the same file as {}", output.name(), file.role),
                  "write to another name");
    }
  }
}

// Such a name means the open stream, not a file behind it to be replaced.
std::optional<int> descriptor_named(std::string_view path) {
  if (path == "-" || path == "/dev/stdout" || path == "/dev/stderr") {
    return path == "/dev/stderr" ? STDERR_FILENO : STDOUT_FILENO;
  }
  for (const std::string_view prefix : {"/dev/fd/", "/proc/self/fd/"}) {
    if (path.starts_with(prefix)) {
      return static_cast<int>(parse_count(path.substr(prefix.size()), "a descriptor", 0, INT_MAX));
    }
  }
  return std::nullopt;
}

// open() would wait for the reader, where it cannot be cancelled.
File open_fifo(const std::string& path, const Caller& caller) {
  int descriptor = -1;
  caller.wait_until([&] {
    descriptor = open(path.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC);
    return descriptor >= 0 || errno != ENXIO;
  });
  if (descriptor < 0) {
    throw_system_error("cannot open " + path);
  }
  return {descriptor, path};
}

}  // namespace

bool ProtectedFile::may_be(const File& other) const {
  const struct stat its = other.status();
  if (S_ISBLK(its.st_mode) && S_ISBLK(status.st_mode)) {
    return its.st_rdev == status.st_rdev;
  }
  return same_file(its, status) && (handle.empty() || handle == handle_of(other));
}

ProtectedFile protect(const File& file, std::string role, bool may_be_replaced) {
  return {file.status(), std::move(role), may_be_replaced, handle_of(file)};
}

void protect_text_file(const std::string& path, const std::string& role,
                       std::vector<ProtectedFile>& files) {
  const File file(means_stdin(path) ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3)
                                    : open(path.c_str(), O_PATH | O_CLOEXEC),
                  path);
  if (file.descriptor() >= 0) {
    files.push_back(protect(file, role));
  }
}

void refuse_remote_name(const std::string& path) {
  // The second is a time of day, as in backup-10:30.cch.
  if (fnmatch("[!/:]*:*", path.substr(0, path.find('/')).c_str(), 0) == 0 &&
      fnmatch("*[0-9][0-9]:[0-9][0-9][!0-9]*", (path.substr(0, path.find(':') + 4) + ".").c_str(),
              0) != 0) {
    throw Error(
        Failure::usage,
        path + " looks like a place on another host, but outputs are written on this one",
        fmt::format("mount that storage, or copy the result there afterwards; for a name on "
                    "this host, write ./{} or its full path",
                    path));
  }
}

std::unique_ptr<Output> output_of(File file, const std::vector<ProtectedFile>& protected_files,
                                  const Caller& caller) {
  refuse_protected(file, protected_files, false);
  return std::make_unique<StreamOutput>(std::move(file), caller);
}

std::unique_ptr<Output> open_output(const std::string& path, const Replacement::Settings& settings,
                                    const std::vector<ProtectedFile>& protected_files,
                                    const Caller& caller) {
  if (const std::optional<int> descriptor = descriptor_named(path)) {
    return output_of(File::duplicate(*descriptor, path == "-" ? "stdout" : path), protected_files,
                     caller);
  }
  if (!settings.is_new_version) {
    refuse_remote_name(path);
  }
  refresh_way_to(path);
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) {
    if (errno != ENOENT || path.ends_with('/')) {
      throw_system_error("cannot create " + path);
    }
    if (lstat(path.c_str(), &status) == 0) {
      throw Error(Failure::io, path + " is a link to a file that does not exist");
    }
    return std::make_unique<FileOutput>(path, settings, caller);
  }
  refuse_protected(File::open(path, O_PATH), protected_files, S_ISREG(status.st_mode));
  if (S_ISDIR(status.st_mode)) {
    throw Error(Failure::io, path + " is a directory", "name a file in it");
  }
  if ((S_ISREG(status.st_mode) || S_ISBLK(status.st_mode)) && !settings.force) {
    throw already_exists(path);
  }
  if (!S_ISREG(status.st_mode)) {
    return std::make_unique<StreamOutput>(
        S_ISFIFO(status.st_mode) ? open_fifo(path, caller) : File::open(path, O_WRONLY), caller);
  }
  Replacement::Settings as_private = settings;
  as_private.mode &= status.st_mode | S_IRWXU;
  // A symbolic link stays, and the file that it leads to is replaced.
  return std::make_unique<FileOutput>(
      std::filesystem::is_symlink(path) ? std::filesystem::canonical(path).string() : path,
      as_private, caller);
}

void MemoryOutput::write(std::uint64_t offset, ByteView bytes) {
  if (offset + bytes.size() > bytes_.size()) {
    bytes_.resize(offset + bytes.size());
  }
  copy_bytes(bytes, MutableBytes(bytes_).subspan(offset));
}

}  // namespace counterchain
