#include "coordinator/job/output.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <climits>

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
  void keep_old_file(const std::string& reason) override { replacement_.keep_old_file(reason); }

 private:
  Replacement replacement_;
};

void refuse_protected(const struct stat& status, const std::string& name,
                      const std::vector<ProtectedFile>& files, bool replaces) {
  for (const ProtectedFile& file : files) {
    if (replaces && file.may_be_replaced) {
      continue;
    }
    const bool same_device = S_ISBLK(status.st_mode) && S_ISBLK(file.status.st_mode) &&
                             status.st_rdev == file.status.st_rdev;
    // A terminal or a socket can be read and written at once.
    if (same_device ||
        (same_file(status, file.status) && !S_ISCHR(status.st_mode) && !S_ISSOCK(status.st_mode))) {
      throw Error(Failure::usage, fmt::format("{} is the same file as {}", name, file.role),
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

void protect_text_file(const std::string& path, const std::string& role,
                       std::vector<ProtectedFile>& files) {
  if (struct stat status{};
      (means_stdin(path) ? fstat(STDIN_FILENO, &status) : stat(path.c_str(), &status)) == 0) {
    files.push_back({status, role});
  }
}

std::unique_ptr<Output> output_of(File file, const std::vector<ProtectedFile>& protected_files,
                                  const Caller& caller) {
  refuse_protected(file.status(), file.name(), protected_files, false);
  return std::make_unique<StreamOutput>(std::move(file), caller);
}

std::unique_ptr<Output> open_output(const std::string& path, const Replacement::Settings& settings,
                                    const std::vector<ProtectedFile>& protected_files,
                                    const Caller& caller) {
  if (const std::optional<int> descriptor = descriptor_named(path)) {
    return output_of(File::duplicate(*descriptor, path == "-" ? "stdout" : path), protected_files,
                     caller);
  }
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
  refuse_protected(status, path, protected_files, S_ISREG(status.st_mode));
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
