#pragma once

#include <atomic>

#include "common/base/bulk_writer.hpp"
#include "coordinator/io/output.hpp"

namespace counterchain {

// A regular file that gets its name only once it is whole and on disk. Until then the old file of
// that name is untouched, and if it never does, nothing is left but as rename_over() says.
class Replacement final : public Output {
 public:
  Replacement(std::filesystem::path target, const FileSettings& settings, Caller caller = {});

  bool seekable() const override { return seekable_; }
  void write(std::uint64_t offset, ByteView bytes) override;
  // It does nothing unless the file is seekable.
  void resize(std::uint64_t size) override;
  const File* file() const override { return &file_; }
  // Empty while the file has no name at all.
  std::filesystem::path temporary_path() const override { return temporary_; }
  // Copies it, so that whoever has its temporary file open can no longer change it.
  void move_to_new_file() override;
  // Has commit() move the old file to a free name beside it, unless there is nothing in it.
  void keep_old_file(const std::string& reason) override { reason_to_keep_old_ = reason; }
  void commit() override { commit_after({}); }
  // The check comes last before it gets its name, and throws to prevent that. It has a temporary
  // name by then, so whoever removes that after the check prevents it too.
  void commit_after(const std::function<void()>& check);

 private:
  void create();
  void pick_temporary_name();
  void link_under_temporary_name();
  // Returns its new name, if there is anything in it.
  std::filesystem::path set_old_file_aside() const;
  void take_after(const struct stat& old) const;
  void take_name();
  void check_old_file_is_unchanged() const;
  void keep_owner_of(const struct stat& old) const;
  bool link_as(const std::filesystem::path& path) const;

  std::filesystem::path target_;
  std::filesystem::path directory_;
  FileSettings settings_;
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
