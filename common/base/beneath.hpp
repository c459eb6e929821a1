#pragma once

#include <deque>

#include <memory>
#include "common/base/file.hpp"

namespace counterchain {

// The directory, and the last name. Either may be empty.
std::pair<std::string_view, std::string_view> split_last_name(std::string_view path);

// Either may be empty.
std::string joined_path(std::string_view directory, std::string_view name);

// Whether it is that directory or lies in it. The empty path holds all others.
bool is_within(std::string_view path, std::string_view directory);

// Reaches what lies under one directory, a name at a time. So a path may have any length, and none
// leads out through `..` or a symbolic link. It follows no name that a network mount has only in
// its cache. It is for one thread, and a copy for another. Copies share the directories that are
// open.
class Beneath {
 public:
  // A name in a directory, for the *at() calls. It lasts until the next call.
  struct Place {
    int directory;
    std::string name;

    // For the calls that have no such form.
    std::string path_in_proc() const;
  };

  explicit Beneath(File root, Failure failure = Failure::io);
  explicit Beneath(const std::string& root, Failure failure = Failure::io);

  // The empty path is the root.
  Place place_of(std::string_view path);
  // Of a symbolic link itself. Nothing if it is not there.
  std::optional<struct stat> status_of(std::string_view path);
  // Never waits for a FIFO.
  File open(std::string_view path, int flags, mode_t mode = 0);
  // Likewise, and refuses anything else.
  File open_regular(std::string_view path, int flags, mode_t mode = 0);

  // For when directories have been renamed or removed.
  void forget_way() { way_.clear(); }

  // With the root's, and safe to print.
  std::string name_of(std::string_view path) const;
  // Of the root.
  dev_t device() const;

 private:
  struct Directory;
  struct Family;

  void check_name(std::string_view name, std::string_view path) const;
  std::shared_ptr<Directory> enter(const Directory& parent, std::string name,
                                   std::string_view path);

  std::shared_ptr<Family> family_;
  std::string last_directory_;
  // The last few directories on the way there, each with the length of its path.
  std::deque<std::pair<std::size_t, std::shared_ptr<Directory>>> way_;
};

}  // namespace counterchain
