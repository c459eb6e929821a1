#pragma once

#include "coordinator/job/input.hpp"

namespace counterchain {

// An open file, which can tell whether its content has changed while it was read.
class FileInput : public Input {
 public:
  explicit FileInput(File file);

  std::string name() const override { return file_.name(); }
  const File* file() const override { return &file_; }
  bool is_device() const override { return S_ISBLK(at_start_.st_mode); }
  void check_unchanged() const override;
  void watch() override;

 protected:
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
