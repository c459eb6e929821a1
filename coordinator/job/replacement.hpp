#pragma once

#include <filesystem>

#include "common/base/file.hpp"
#include "common/program/cleanup.hpp"

namespace counterchain {

// A regular file that gets its name only once it is whole and on disk. Until then the old file of
// that name is untouched, and if it never does, nothing is left.
class Replacement {
 public:
  struct Settings {
    bool force = false;
    // Less the umask.
    mode_t mode = 0666;
    // Workers in the directory's group will open it by name.
    bool for_workers = false;
  };

  Replacement(std::filesystem::path target, const Settings& settings);

  const File& file() const { return file_; }
  // Empty while the file has no name at all.
  const std::filesystem::path& temporary_path() const { return temporary_; }

  void commit();

 private:
  void pick_temporary_name();
  void open_to_group();
  bool link_as(const std::filesystem::path& path) const;
  bool rename_without_replacing();

  std::filesystem::path target_;
  std::filesystem::path directory_;
  Settings settings_;
  std::filesystem::path temporary_;
  Cleanup removal_;
  File file_;
};

Error already_exists(const std::string& path);

}  // namespace counterchain
