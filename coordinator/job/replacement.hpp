#pragma once

#include <atomic>
#include <filesystem>

#include "common/base/bulk_writer.hpp"
#include "common/base/caller.hpp"

namespace counterchain {

// A regular file that gets its name only once it is whole and on disk. Until then the old file of
// that name is untouched, and if it never does, nothing is left but as rename_over() says.
class Replacement {
 public:
  struct Settings {
    bool force = false;
    // Less the umask.
    mode_t mode = 0666;
    // Of the file that is there now. It gets that file's rights and extended attributes, and
    // replaces no other.
    bool is_new_version = false;
    // Workers will open it by name, through the directory's group unless they run as this user.
    bool for_workers = false;
    bool workers_are_own = false;
  };

  Replacement(std::filesystem::path target, const Settings& settings, Caller caller = {});

  // If not, each write must follow the last, and resize() does nothing.
  bool seekable() const { return seekable_; }
  // From any thread, if it is within the size.
  void write(std::uint64_t offset, ByteView bytes);
  void resize(std::uint64_t size);
  const File& file() const { return file_; }
  // Empty while the file has no name at all.
  const std::filesystem::path& temporary_path() const { return temporary_; }

  // Copies it, so that whoever has its temporary file open can no longer change it.
  void move_to_new_file();

  // Has commit() move the old file to a free name beside it, unless there is nothing in it.
  void keep_old_file(const std::string& reason) { reason_to_keep_old_ = reason; }
  void commit();

 private:
  void create();
  void pick_temporary_name();
  // Returns its new name, if there is anything in it.
  std::filesystem::path set_old_file_aside() const;
  void take_after(const struct stat& old) const;
  void take_name();
  void check_old_file_is_unchanged() const;
  void keep_owner_of(const struct stat& old) const;
  bool link_as(const std::filesystem::path& path) const;

  std::filesystem::path target_;
  std::filesystem::path directory_;
  Settings settings_;
  Caller caller_;
  // Of the file that it replaces.
  std::optional<struct stat> old_;
  std::string reason_to_keep_old_;
  std::filesystem::path temporary_;
  Cleanup removal_;
  File file_;
  std::optional<BulkWriter> writer_;
  bool seekable_ = true;
  // If it has another mode until it is committed.
  std::optional<mode_t> final_mode_;
  std::atomic<std::uint64_t> size_ = 0;
};

// Where the file system can.
void sync_to_storage(const File& file, const Caller& caller);

// Gives it that group and mode, as far as it can. Returns the mode that it had, if that changed.
// With no group, it gets only the owner's part of the mode.
std::optional<mode_t> open_to_group(const File& file, std::optional<gid_t> group, mode_t mode);

Error already_exists(const std::string& path);

}  // namespace counterchain
