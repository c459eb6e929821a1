#pragma once

#include "common/base/file.hpp"

namespace counterchain {

// An open file, which can tell whether its content has changed while it was read.
class WatchedFile {
 public:
  explicit WatchedFile(File file);

  const File& file() const { return file_; }
  bool is_device() const { return S_ISBLK(at_start_.st_mode); }
  void check_unchanged() const;
  // Lets that tell writes from other changes from now on. It adds about 10 ms to a run.
  void watch();
  Error changed(std::string_view how = {}) const;

 private:
  std::uint32_t events_so_far() const;

  File file_;
  // inotify, once it is asked for and if it can be had.
  File watch_;
  bool watched_ = false;
  struct stat at_start_;
  mutable std::uint32_t events_ = 0;
};

}  // namespace counterchain
