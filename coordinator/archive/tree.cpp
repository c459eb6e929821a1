#include "coordinator/archive/tree.hpp"

#include <fcntl.h>
#include <linux/limits.h>
#include <linux/magic.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "common/base/file_system.hpp"

namespace counterchain {

bool has_lasting_inodes(const File& file) {
  constexpr std::array<std::uint32_t, 5> forgetful{
      FUSE_SUPER_MAGIC, CIFS_SUPER_MAGIC, SMB2_SUPER_MAGIC, MSDOS_SUPER_MAGIC, EXFAT_SUPER_MAGIC};
  return std::ranges::count(forgetful, file_system_type(file)) == 0;
}

Tree::Tree(const fs::path& source, const Caller& caller)
    : caller_(caller),
      real_(real_path_of(source)),
      lone_name_(fs::is_directory(real_) ? "" : source.filename()),
      directory_(lone_name_.empty() ? real_ : real_.parent_path()),
      files_((lone_name_.empty() ? source : directory_).string()) {
  if (!lone_name_.empty() && !fs::is_regular_file(real_)) {
    throw Error(Failure::usage, source.string() + " is neither a directory nor a regular file",
                {"{} seals a device or a pipe", Subcommand{"encrypt"}});
  }
}

bool Tree::lacks(std::string_view path) {
  try {
    return !status_of(path);
  } catch (const Error& error) {
    return error.code() == ErrorCode::no_such_file;
  }
}

void Tree::add_extras(IndexEntry& entry, FoundAttributes found, Extras others) {
  if (found.problem != 0) {
    failures_.add_shortfall("cannot read the attributes of", name_of(entry.path),
                            std::generic_category().message(found.problem));
  }
  others.attributes = std::move(found.readable);
  entry.set_extras(std::move(others), shared_extras_);
}

void Tree::complete(IndexEntry& entry, const File& file, bool is_mount_point) {
  add_extras(entry, attributes_of(file), {.is_mount_point = is_mount_point});
}

std::string Tree::target_of(std::string_view path) {
  const Beneath::Place place = files_.place_of(path);
  std::array<char, PATH_MAX> target;
  const ssize_t size =
      readlinkat(place.directory, place.name.c_str(), target.data(), target.size());
  if (size <= 0) {
    throw_system_error("cannot read the link " + name_of(path));
  }
  return {target.data(), static_cast<std::size_t>(size)};
}

void Tree::complete_symlink(IndexEntry& entry) {
  Extras extras{.target = target_of(entry.path)};
  add_extras(entry, attributes_of(files_.place_of(entry.path).path_in_proc()), std::move(extras));
}

bool Tree::have_same_content(std::string_view one, std::string_view other, mode_t mode) {
  return or_nothing([&] {
    return S_ISLNK(mode) ? target_of(one) == target_of(other)
                         : have_same_bytes(open(one, O_RDONLY), open(other, O_RDONLY), caller_);
  });
}

std::vector<Range> data_in(const File& file, std::uint64_t size) {
  // No file system has smaller holes.
  constexpr std::uint64_t block = 4 * kibibyte;
  // One call shows that most files have none.
  if (size >= block && std::cmp_greater_equal(lseek(file.descriptor(), 0, SEEK_HOLE), size)) {
    return {{0, size}};
  }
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
