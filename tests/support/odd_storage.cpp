// Preloaded into a program, this makes its files behave as on the storage that ODD names:
//   object     an object store: no unnamed files, links or seeking
//   forgetful  likewise, and a renamed file loses its content
//   fixed      likewise, and nothing can be renamed
//   logged     each write's range goes to the file `writes-PID`
//   stalled    from the change that ODD_COUNT numbers, or the first, a write waits for the file
//              `go`, having made the file `stalled`
//   scratched  the byte at 1.5 MiB cannot be read
//   emptied    a file that is searched for holes has just been truncated
//   fatal      the program is killed at its change to a file that ODD_COUNT numbers
//   held       that change waits for the file `go`, having made the file `stalled`
//   full       from that change on, there is room only for small writes
//   garbled    from that change on, or from the first, one bit of each write is flipped
//   growing    a file named `busy` gains a line whenever it is read
//   restless   likewise, but its first byte is written over
//   edited     likewise, but only once
//   elusive    a file named `busy` is listed, but is not there to be opened
//   lossy      a rename over a file removes that file, and fails
//   worn       no file can be synced
//   shaky      no directory can be synced
//   crowded    syncing the whole file system reports someone's failed write
//   synced     each link, rename and sync goes to the file `steps`
//   secretive  attributes cannot be listed
//   ancient    there is no statx(), as before Linux 4.11
//   alike      all files have one inode number and ctime, and no handles
//   sluggish   statx() and openat() are slow, and each adds a line to the file `calls-PID` that
//              says how many are under way
//   plain      a rename takes no flags, as on NFS, and no directory
// ODD_ALSO may name a second. On any of them, the time of day stands at ODD_TIME seconds if that is
// set.

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <string>

namespace {

bool is(std::string_view kind) {
  return std::ranges::any_of(std::array{std::getenv("ODD"), std::getenv("ODD_ALSO")},
                             [&](const char* odd) { return odd != nullptr && kind == odd; });
}

bool is_store() { return is("object") || is("forgetful") || is("fixed"); }

int fail(int cause) {
  errno = cause;
  return -1;
}

template <typename... Arguments>
int call(long number, Arguments... arguments) {
  return static_cast<int>(syscall(number, arguments...));
}

void append_to(const std::string& name, const std::string& text) {
  const int log = call(SYS_openat, AT_FDCWD, name.c_str(), O_WRONLY | O_CREAT | O_APPEND, 0600);
  call(SYS_write, log, text.data(), text.size());
  close(log);
}

void step(const char* name) {
  if (is("synced")) {
    append_to("steps", name);
  }
}

void wait_for_go() {
  append_to("stalled", "");
  while (access("go", F_OK) != 0) {
    usleep(2000);
  }
}

void linger() {
  static std::atomic<int> under_way = 0;
  if (is("sluggish")) {
    append_to("calls-" + std::to_string(getpid()), std::to_string(++under_way) + "\n");
    usleep(500);
    --under_way;
  }
}

// Returns whether ODD_COUNT has been reached.
bool count_change() {
  static std::atomic<long> changes = 0;
  const char* first = std::getenv("ODD_COUNT");
  const bool is_due = first == nullptr || ++changes >= std::strtol(first, nullptr, 10);
  if (is_due && is("fatal")) {
    raise(SIGKILL);
  }
  if (is_due && is("held")) {
    wait_for_go();
  }
  return is_due;
}

void disturb_if_busy(int file) {
  static std::atomic<unsigned char> reads = 0;
  const std::string path = "/proc/self/fd/" + std::to_string(file);
  std::string name(PATH_MAX, 0);
  name.resize(std::max<ssize_t>(readlink(path.c_str(), name.data(), name.size()), 0));
  if (!name.ends_with("/busy")) {
    return;
  }
  const unsigned char count = ++reads;
  if (is("growing")) {
    append_to(path, "line\n");
  } else if (is("restless") || count == 1) {
    const int same = call(SYS_openat, AT_FDCWD, path.c_str(), O_WRONLY);
    call(SYS_write, same, &count, 1);
    close(same);
  }
}

}  // namespace

// The C library fixes these signatures.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,modernize-avoid-variadic-functions)
extern "C" {

int open(const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const auto mode = va_arg(rest, mode_t);
  va_end(rest);
  return is_store() && (flags & O_TMPFILE) == O_TMPFILE
             ? fail(EOPNOTSUPP)
             : call(SYS_openat, AT_FDCWD, path, flags, mode);
}

int openat(int at, const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const auto mode = va_arg(rest, mode_t);
  va_end(rest);
  linger();
  return is("elusive") && std::string_view(path) == "busy"
             ? fail(ENOENT)
             : call(SYS_openat, at, path, flags, mode);
}

int linkat(int from_at, const char* from, int to_at, const char* to, int flags) noexcept {
  count_change();
  const int result = is_store() ? fail(ENOSYS) : call(SYS_linkat, from_at, from, to_at, to, flags);
  if (result == 0) {
    step("link ");
  }
  return result;
}

int unlinkat(int at, const char* path, int flags) noexcept {
  if (is("plain")) {
    count_change();
  }
  return call(SYS_unlinkat, at, path, flags);
}

int unlink(const char* path) noexcept {
  count_change();
  return call(SYS_unlinkat, AT_FDCWD, path, 0);
}

int renameat2(int from_at, const char* from, int to_at, const char* to, unsigned flags) noexcept {
  count_change();
  if (is("fixed") || (is_store() && flags != 0)) {
    return fail(is("fixed") ? ENOSYS : EINVAL);
  }
  if (struct stat status{};
      is("plain") && (flags != 0 || (fstatat(from_at, from, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
                                     S_ISDIR(status.st_mode)))) {
    return fail(flags != 0 ? EINVAL : EXDEV);
  }
  if (is("forgetful") && truncate(from, 0) != 0) {
    return -1;
  }
  if (is("lossy") && flags == 0 && call(SYS_unlinkat, to_at, to, 0) == 0) {
    return fail(EACCES);
  }
  step("rename ");
  return call(SYS_renameat2, from_at, from, to_at, to, flags);
}

int renameat(int from_at, const char* from, int to_at, const char* to) noexcept {
  return renameat2(from_at, from, to_at, to, 0);
}

int rename(const char* from, const char* to) noexcept {
  return renameat2(AT_FDCWD, from, AT_FDCWD, to, 0);
}

int fsync(int file) {
  struct stat status{};
  fstat(file, &status);
  step(S_ISDIR(status.st_mode) ? "directory " : "file ");
  return is(S_ISDIR(status.st_mode) ? "shaky" : "worn") ? fail(EIO) : call(SYS_fsync, file);
}

int syncfs(int file) noexcept {
  return is("crowded") || is("worn") || is("shaky") ? fail(EIO) : call(SYS_syncfs, file);
}

ssize_t flistxattr(int file, char* list, size_t size) noexcept {
  return is("secretive") ? fail(EACCES) : syscall(SYS_flistxattr, file, list, size);
}

int statx(int at, const char* path, int flags, unsigned mask, struct statx* found) noexcept {
  linger();
  const int result = is("ancient") ? fail(EINVAL) : call(SYS_statx, at, path, flags, mask, found);
  if (is("alike") && result == 0 && S_ISREG(found->stx_mode)) {
    found->stx_ino = 7;
    found->stx_ctime = {};
  }
  return result;
}

int name_to_handle_at(int at, const char* path, file_handle* handle, int* mount,
                      int flags) noexcept {
  return is("alike") ? fail(EOPNOTSUPP)
                     : call(SYS_name_to_handle_at, at, path, handle, mount, flags);
}

int ftruncate(int file, off_t size) noexcept {
  return is_store() ? fail(EPERM) : call(SYS_ftruncate, file, size);
}

ssize_t pwrite(int file, const void* data, size_t size, off_t offset) {
  const bool is_due = count_change();
  if (is("full") && is_due && size > 4096) {
    return fail(ENOSPC);
  }
  if (is_store() && offset != lseek(file, 0, SEEK_END)) {
    return fail(ESPIPE);
  }
  if (is("logged")) {
    append_to("writes-" + std::to_string(getpid()),
              std::to_string(offset) + " " + std::to_string(size) + "\n");
  }
  if (is("stalled") && is_due) {
    wait_for_go();
  }
  if (is("garbled") && is_due && size != 0) {
    std::string changed(static_cast<const char*>(data), size);
    changed.back() ^= 1;
    return syscall(SYS_pwrite64, file, changed.data(), size, offset);
  }
  return syscall(SYS_pwrite64, file, data, size, offset);
}

off_t lseek(int file, off_t offset, int whence) noexcept {
  if (is("emptied") && (whence == SEEK_DATA || whence == SEEK_HOLE) &&
      truncate(("/proc/self/fd/" + std::to_string(file)).c_str(), 0) != 0) {
    return -1;
  }
  return syscall(SYS_lseek, file, offset, whence);
}

ssize_t pread(int file, void* data, size_t size, off_t offset) {
  constexpr off_t scratch = 3 << 19;
  if (is("scratched") && offset <= scratch && scratch < offset + static_cast<off_t>(size)) {
    return fail(EIO);
  }
  const ssize_t count = syscall(SYS_pread64, file, data, size, offset);
  if (is("growing") || is("restless") || is("edited")) {
    disturb_if_busy(file);
  }
  return count;
}

int clock_gettime(clockid_t clock, timespec* now) noexcept {
  const char* seconds = clock == CLOCK_REALTIME ? std::getenv("ODD_TIME") : nullptr;
  if (seconds == nullptr) {
    return call(SYS_clock_gettime, clock, now);
  }
  *now = {std::strtol(seconds, nullptr, 10), 0};
  return 0;
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name,modernize-avoid-variadic-functions)
