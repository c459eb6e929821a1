#pragma once

#include <filesystem>

#include "common/base/beneath.hpp"
#include "coordinator/archive/failures.hpp"
#include "coordinator/archive/index.hpp"

namespace counterchain {

// The directory, or the lone file, that is being archived. Its paths are those of the index.
class Tree {
 public:
  explicit Tree(const std::filesystem::path& source);

  // Empty for a directory.
  const std::string& lone_name() const { return lone_name_; }
  // Without symbolic links, and the path of an entry from there.
  const std::filesystem::path& directory() const { return directory_; }
  std::string_view real(std::string_view path) const {
    return lone_name_.empty() ? path : real_lone_name_;
  }
  std::string name_of(std::string_view path) const { return files_.name_of(real(path)); }

  // Nothing if it is not there.
  std::optional<struct stat> status_of(std::string_view path) {
    return files_.status_of(real(path));
  }
  File open(std::string_view path, int flags) { return files_.open(real(path), flags); }

  // Both are files or links, as the mode says. False if either cannot be read.
  bool have_same_content(std::string_view one, std::string_view other, mode_t mode,
                         const Caller& caller);
  // Zero where the numbers do not last.
  std::uint64_t lone_inode();

  // Each adds what the status does not give: the entry's extras.
  void complete(IndexEntry& entry, const File& file, bool is_mount_point = false);
  void complete_symlink(IndexEntry& entry);
  const Shortfalls& shortfalls() const { return shortfalls_; }

 private:
  Tree(const std::filesystem::path& source, const std::filesystem::path& real, bool is_directory);
  std::string target_of(std::string_view path);
  void add_extras(IndexEntry& entry, FoundAttributes found, Extras others);

  std::string lone_name_;
  std::string real_lone_name_;
  std::filesystem::path directory_;
  Beneath files_;
  std::shared_ptr<const Extras> shared_extras_;
  Shortfalls shortfalls_;
};

// All but its holes.
std::vector<Range> data_in(const File& file, std::uint64_t size);

}  // namespace counterchain
