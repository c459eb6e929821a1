#include "pass_through.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/statfs.h>
#include <sys/uio.h>
#include <sys/xattr.h>

#include <array>
#include <climits>
#include <cstdio>

namespace slow_mount {
namespace {

// The least that an NFS client keeps them by default: acregmin and acdirmin.
constexpr std::uint64_t seconds_of_file_attributes = 3;
constexpr std::uint64_t seconds_of_directories_and_names = 30;

// The kernel has acted on these.
constexpr std::uint32_t kernel_flags = O_APPEND | O_DIRECT | O_NOFOLLOW;

template <typename Value>
std::string bytes_of(const Value& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <typename Number>
std::uint32_t narrow(Number number) {
  return static_cast<std::uint32_t>(number);
}

// `fill` is a system call that takes a buffer, and returns the length.
template <typename Fill>
std::string filled(std::size_t size, const Fill& fill) {
  std::string bytes(size, '\0');
  bytes.resize(checked(fill(bytes.data(), size)));
  return bytes;
}

// For the calls that take no descriptor opened with O_PATH.
std::string name_of(const Descriptor& path) { return "/proc/self/fd/" + std::to_string(*path); }

std::string opened(int file) { return bytes_of(fuse_open_out{.fh = narrow(checked(file))}); }

std::string greeting() {
  return bytes_of(fuse_init_out{.major = FUSE_KERNEL_VERSION,
                                .minor = 31,
                                .max_readahead = largest_transfer,
                                .flags = FUSE_ASYNC_READ | FUSE_ATOMIC_O_TRUNC | FUSE_BIG_WRITES |
                                         FUSE_HANDLE_KILLPRIV | FUSE_MAX_PAGES |
                                         FUSE_PARALLEL_DIROPS,
                                .max_background = 1024,
                                .congestion_threshold = 1024,
                                .max_write = largest_transfer,
                                .time_gran = 1,
                                .max_pages = largest_transfer / 4096});
}

std::string read_file(const fuse_read_in& wanted) {
  return filled(wanted.size, [&](char* bytes, std::size_t size) {
    return pread(static_cast<int>(wanted.fh), bytes, size, static_cast<off_t>(wanted.offset));
  });
}

std::string write_file(Request& request) {
  const auto place = request.take<fuse_write_in>();
  const std::string_view bytes = request.rest();
  return bytes_of(fuse_write_out{
      .size = narrow(checked(pwrite(static_cast<int>(place.fh), bytes.data(), bytes.size(),
                                    static_cast<off_t>(place.offset))))});
}

std::string read_directory(const fuse_read_in& wanted) {
  const int directory = static_cast<int>(wanted.fh);
  checked(lseek(directory, static_cast<off_t>(wanted.offset), SEEK_SET));
  const std::string found = filled(wanted.size, [&](char* bytes, std::size_t size) {
    return getdents64(directory, bytes, size);
  });
  std::string entries;
  for (std::size_t at = 0; at < found.size();) {
    const auto* entry = reinterpret_cast<const dirent64*>(&found[at]);
    const std::string_view name = entry->d_name;
    const std::size_t end = entries.size() + FUSE_DIRENT_ALIGN(FUSE_NAME_OFFSET + name.size());
    if (end > wanted.size) {
      break;
    }
    entries += bytes_of(entry->d_ino) + bytes_of(entry->d_off) + bytes_of(narrow(name.size())) +
               bytes_of(narrow(entry->d_type));
    entries.append(name).resize(end);
    at += entry->d_reclen;
  }
  return entries;
}

std::string room_on(int file) {
  struct statfs room{};
  checked(fstatfs(file, &room));
  return bytes_of(
      fuse_statfs_out{{room.f_blocks, room.f_bfree, room.f_bavail, room.f_files, room.f_ffree,
                       narrow(room.f_bsize), narrow(room.f_namelen), narrow(room.f_frsize)}});
}

timespec time_to_set(bool is_given, bool is_now, std::uint64_t seconds, long nanoseconds) {
  if (!is_given) {
    return {0, UTIME_OMIT};
  }
  return {static_cast<time_t>(seconds), is_now ? UTIME_NOW : nanoseconds};
}

}  // namespace

PassThrough::PassThrough(int device, const char* directory)
    : device_(device),
      root_(open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC), directory),
      nodes_(FUSE_ROOT_ID) {
  number_of(*root_, ".");
}

void PassThrough::answer(Request request) {
  const fuse_in_header& header = request.header();
  if (header.opcode == FUSE_FORGET || header.opcode == FUSE_BATCH_FORGET ||
      header.opcode == FUSE_INTERRUPT) {
    return;
  }
  try {
    send(header.unique, 0, result_of(request));
  } catch (const std::system_error& error) {
    send(header.unique, -error.code().value(), {});
  }
}

void PassThrough::send(std::uint64_t unique, int error, std::string_view body) const {
  fuse_out_header header{narrow(sizeof header + body.size()), error, unique};
  const std::array<iovec, 2> parts{
      {{&header, sizeof header}, {const_cast<char*>(body.data()), body.size()}}};
  // ENOENT means that the caller has been killed.
  if (writev(device_, parts.data(), parts.size()) < 0 && errno != ENOENT) {
    std::perror("slow_mount: cannot answer");
  }
}

std::string PassThrough::result_of(Request& request) {
  const std::uint64_t node = request.header().nodeid;
  switch (request.header().opcode) {
    case FUSE_INIT:
      return greeting();
    case FUSE_GETATTR:
      return bytes_of(attributes_of(node, *path_of(node)));
    case FUSE_SETATTR:
      return set_attributes(request);
    case FUSE_ACCESS:
      checked(access(name_of(path_of(node)).c_str(),
                     static_cast<int>(request.take<fuse_access_in>().mask)));
      return {};
    case FUSE_READLINK:
      return filled(PATH_MAX, [&](char* target, std::size_t size) {
        return readlinkat(*path_of(node), "", target, size);
      });
    case FUSE_OPEN:
    case FUSE_OPENDIR:
      return open_file(request);
    case FUSE_READ:
      return read_file(request.take<fuse_read_in>());
    case FUSE_READDIR:
      return read_directory(request.take<fuse_read_in>());
    case FUSE_WRITE:
      return write_file(request);
    case FUSE_FSYNC:
    case FUSE_FSYNCDIR:
      checked(fsync(static_cast<int>(request.take<fuse_fsync_in>().fh)));
      return {};
    case FUSE_RELEASE:
    case FUSE_RELEASEDIR:
      close(static_cast<int>(request.take<fuse_release_in>().fh));
      return {};
    case FUSE_STATFS:
      return room_on(*root_);
    case FUSE_LOOKUP:
    case FUSE_CREATE:
    case FUSE_MKDIR:
    case FUSE_SYMLINK:
    case FUSE_LINK:
    case FUSE_UNLINK:
    case FUSE_RMDIR:
    case FUSE_RENAME:
    case FUSE_RENAME2:
      return on_name(request);
    case FUSE_GETXATTR:
    case FUSE_LISTXATTR:
    case FUSE_SETXATTR:
    case FUSE_REMOVEXATTR:
      return on_extended_attributes(request);
    default:
      // The kernel does not ask again. It keeps locks to itself, and has no O_TMPFILE.
      throw std::system_error(ENOSYS, std::generic_category());
  }
}

std::uint64_t PassThrough::number_of(int directory, const char* name) {
  std::string bytes(sizeof(file_handle) + MAX_HANDLE_SZ, '\0');
  auto* handle = reinterpret_cast<file_handle*>(bytes.data());
  handle->handle_bytes = MAX_HANDLE_SZ;
  int mount = 0;
  checked(name_to_handle_at(directory, name, handle, &mount, 0), "cannot get a file handle");
  bytes.resize(sizeof(file_handle) + handle->handle_bytes);
  const auto [known, is_new] = numbers_.try_emplace(bytes, nodes_.size());
  if (is_new) {
    nodes_.push_back({bytes, {}});
  }
  return known->second;
}

int PassThrough::open_node(std::uint64_t node, int flags) {
  return checked(open_by_handle_at(
      *root_, reinterpret_cast<file_handle*>(nodes_.at(node).handle.data()), flags));
}

Descriptor PassThrough::path_of(std::uint64_t node) { return Descriptor(open_node(node, O_PATH)); }

fuse_attr_out PassThrough::attributes_of(std::uint64_t node, int file) {
  struct stat status{};
  checked(fstat(file, &status));
  nodes_[node].change_time = status.st_ctim;
  const auto wide = [](auto number) { return static_cast<std::uint64_t>(number); };
  return {.attr_valid = S_ISDIR(status.st_mode) ? seconds_of_directories_and_names
                                                : seconds_of_file_attributes,
          .attr = {.ino = status.st_ino,
                   .size = wide(status.st_size),
                   .blocks = wide(status.st_blocks),
                   .atime = wide(status.st_atim.tv_sec),
                   .mtime = wide(status.st_mtim.tv_sec),
                   .ctime = wide(status.st_ctim.tv_sec),
                   .atimensec = narrow(status.st_atim.tv_nsec),
                   .mtimensec = narrow(status.st_mtim.tv_nsec),
                   .ctimensec = narrow(status.st_ctim.tv_nsec),
                   .mode = status.st_mode,
                   .nlink = narrow(status.st_nlink),
                   .uid = status.st_uid,
                   .gid = status.st_gid,
                   .rdev = narrow(status.st_rdev),
                   .blksize = largest_transfer}};
}

std::string PassThrough::entry_in(int directory, const char* name) {
  const std::uint64_t node = number_of(directory, name);
  const fuse_attr_out attributes = attributes_of(node, *path_of(node));
  return bytes_of(fuse_entry_out{.nodeid = node,
                                 .entry_valid = seconds_of_directories_and_names,
                                 .attr_valid = attributes.attr_valid,
                                 .attr = attributes.attr});
}

std::string PassThrough::set_attributes(Request& request) {
  const auto wanted = request.take<fuse_setattr_in>();
  const auto has = [&](std::uint32_t bits) { return (wanted.valid & bits) != 0; };
  const Descriptor path = path_of(request.header().nodeid);
  if (has(FATTR_UID | FATTR_GID)) {
    checked(fchownat(*path, "", has(FATTR_UID) ? wanted.uid : ~0U,
                     has(FATTR_GID) ? wanted.gid : ~0U, AT_EMPTY_PATH));
  }
  if (has(FATTR_MODE)) {
    checked(chmod(name_of(path).c_str(), wanted.mode));
  }
  if (has(FATTR_SIZE)) {
    checked(truncate(name_of(path).c_str(), static_cast<off_t>(wanted.size)));
  }
  const std::array times{
      time_to_set(has(FATTR_ATIME), has(FATTR_ATIME_NOW), wanted.atime, wanted.atimensec),
      time_to_set(has(FATTR_MTIME), has(FATTR_MTIME_NOW), wanted.mtime, wanted.mtimensec)};
  checked(utimensat(*path, "", times.data(), AT_EMPTY_PATH));
  return bytes_of(attributes_of(request.header().nodeid, *path));
}

std::string PassThrough::open_file(Request& request) {
  const std::uint64_t node = request.header().nodeid;
  const int file =
      open_node(node, static_cast<int>(request.take<fuse_open_in>().flags & ~kernel_flags));
  // As on NFS, whoever opens a file sees what other hosts have done to it.
  struct stat status{};
  checked(fstat(file, &status));
  const timespec known = nodes_[node].change_time;
  if (status.st_ctim.tv_sec != known.tv_sec || status.st_ctim.tv_nsec != known.tv_nsec) {
    send(0, FUSE_NOTIFY_INVAL_INODE, bytes_of(fuse_notify_inval_inode_out{node, -1, 0}));
  }
  return opened(file);
}

std::string PassThrough::on_name(Request& request) {
  const Descriptor directory = path_of(request.header().nodeid);
  const std::uint32_t opcode = request.header().opcode;
  switch (opcode) {
    case FUSE_LOOKUP:
      return entry_in(*directory, request.take_name());
    case FUSE_CREATE: {
      const auto wanted = request.take<fuse_create_in>();
      const char* name = request.take_name();
      const std::string file = opened(
          openat(*directory, name, static_cast<int>(wanted.flags & ~kernel_flags), wanted.mode));
      return entry_in(*directory, name) + file;
    }
    case FUSE_MKDIR: {
      const auto wanted = request.take<fuse_mkdir_in>();
      const char* name = request.take_name();
      checked(mkdirat(*directory, name, wanted.mode));
      return entry_in(*directory, name);
    }
    case FUSE_SYMLINK: {
      const char* name = request.take_name();
      checked(symlinkat(request.take_name(), *directory, name));
      return entry_in(*directory, name);
    }
    case FUSE_LINK: {
      const Descriptor file = path_of(request.take<fuse_link_in>().oldnodeid);
      const char* name = request.take_name();
      checked(linkat(*file, "", *directory, name, AT_EMPTY_PATH));
      return entry_in(*directory, name);
    }
    case FUSE_RENAME:
    case FUSE_RENAME2: {
      const auto wanted = request.take<fuse_rename2_in>(
          opcode == FUSE_RENAME ? sizeof(fuse_rename_in) : sizeof(fuse_rename2_in));
      const char* name = request.take_name();
      checked(
          renameat2(*directory, name, *path_of(wanted.newdir), request.take_name(), wanted.flags));
      return {};
    }
    default:
      checked(unlinkat(*directory, request.take_name(), opcode == FUSE_RMDIR ? AT_REMOVEDIR : 0));
      return {};
  }
}

std::string PassThrough::on_extended_attributes(Request& request) {
  const Descriptor path = path_of(request.header().nodeid);
  const std::string file = name_of(path);
  const std::uint32_t opcode = request.header().opcode;
  if (opcode == FUSE_REMOVEXATTR) {
    checked(removexattr(file.c_str(), request.take_name()));
    return {};
  }
  if (opcode == FUSE_SETXATTR) {
    const auto wanted = request.take<fuse_setxattr_in>(FUSE_COMPAT_SETXATTR_IN_SIZE);
    const char* name = request.take_name();
    const std::string_view value = request.rest();
    checked(
        setxattr(file.c_str(), name, value.data(), value.size(), static_cast<int>(wanted.flags)));
    return {};
  }
  const std::uint32_t room = request.take<fuse_getxattr_in>().size;
  const std::string value = filled(room, [&](char* bytes, std::size_t size) {
    return opcode == FUSE_LISTXATTR ? listxattr(file.c_str(), bytes, size)
                                    : getxattr(file.c_str(), request.take_name(), bytes, size);
  });
  return room == 0 ? bytes_of(fuse_getxattr_out{.size = narrow(value.size())}) : value;
}

}  // namespace slow_mount
