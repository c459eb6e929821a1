#include "coordinator/archive/tree.hpp"

#include <fcntl.h>
#include <linux/limits.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "coordinator/archive/paths.hpp"

namespace counterchain {

namespace fs = std::filesystem;

namespace {

std::uint64_t lasting_inode_of(const File& directory) {
  // These may number their files anew at each mount.
  constexpr std::array<std::uint32_t, 5> forgetful{
      FUSE_SUPER_MAGIC, CIFS_SUPER_MAGIC, SMB2_SUPER_MAGIC, MSDOS_SUPER_MAGIC, EXFAT_SUPER_MAGIC};
  struct statfs system{};
  const bool lasts = fstatfs(directory.descriptor(), &system) == 0 &&
                     std::ranges::count(forgetful, static_cast<std::uint32_t>(system.f_type)) == 0;
  return lasts ? directory.status().st_ino : 0;
}

}  // namespace

Tree::Tree(const fs::path& source)
    : Tree(source, real_path_of(source), fs::is_directory(real_path_of(source))) {}

Tree::Tree(const fs::path& source, const fs::path& real, bool is_directory)
    : lone_name_(is_directory ? "" : source.filename()),
      real_lone_name_(real.filename()),
      directory_(is_directory ? real : real.parent_path()),
      files_((is_directory ? source : directory_).string()) {
  if (!is_directory && !fs::is_regular_file(real)) {
    throw Error(Failure::usage, source.string() + " is neither a directory nor a regular file",
                "`counterchain encrypt` seals a device or a pipe");
  }
}

std::optional<struct stat> Tree::status_of(std::string_view path) {
  return files_.status_of(real(path));
}

void Tree::complete(IndexEntry& entry, const File& file) {
  entry.set_extras({.attributes = attributes_of(file),
                    .inode = S_ISDIR(entry.mode) ? lasting_inode_of(file) : 0},
                   shared_extras_);
}

void Tree::complete_symlink(IndexEntry& entry) {
  const Beneath::Place place = files_.place_of(entry.path);
  std::array<char, PATH_MAX> target;
  const ssize_t size =
      readlinkat(place.directory, place.name.c_str(), target.data(), target.size());
  if (size <= 0) {
    throw_system_error("cannot read the link " + name_of(entry.path));
  }
  entry.set_extras(
      {std::string(target.data(), size), attributes_of(place.path_in_proc(), name_of(entry.path))},
      shared_extras_);
}

std::vector<Range> data_in(const File& file, std::uint64_t size) {
  // No file system has smaller holes.
  constexpr std::uint64_t block = 4 * kibibyte;
  std::vector<Range> ranges;
  for (std::uint64_t at = 0; at < size; at = ranges.back().end()) {
    const off_t start =
        size < block ? -1 : lseek(file.descriptor(), static_cast<off_t>(at), SEEK_DATA);
    if (size >= block && ((start < 0 && errno == ENXIO) || std::cmp_greater_equal(start, size))) {
      break;
    }
    const off_t end = start < 0 ? -1 : lseek(file.descriptor(), start, SEEK_HOLE);
    // Where holes cannot be found, the rest is data.
    const bool found = end > start && std::cmp_greater_equal(start, at);
    ranges.push_back(
        found ? Range{static_cast<std::uint64_t>(start), std::min<std::uint64_t>(end, size) - start}
              : Range{at, size - at});
  }
  return ranges;
}

}  // namespace counterchain
