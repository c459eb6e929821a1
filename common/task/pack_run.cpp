#include "common/task/pack_run.hpp"

#include <fcntl.h>
#include <algorithm>
#include "common/base/letters.hpp"
#include "common/base/text.hpp"
#include "common/task/view.hpp"

namespace counterchain {

Beneath open_root(const std::string& root, Failure failure) {
  if (root.empty()) {
    throw Error(Failure::workers, "it shares no directory", "start it with --share DIR");
  }
  return Beneath(root, failure);
}

void require_leave_to_create(const NodeRoot& root) {
  if (root.serves_others) {
    throw Error(Failure::workers, "it creates files only for the coordinator that has started it");
  }
}

void require_staged(std::string_view path) {
  if (std::ranges::none_of(split(split_last_name(path).first, '/'), is_temporary_file_name)) {
    throw Error(Failure::workers,
                "'" + escaped_text(path) + "' is not in a job's temporary directory");
  }
}

std::unique_ptr<PackRun> start_pack(const Task& task, std::uint64_t share) {
  return std::get<Pack>(task.work).operation == Operation::seal ? start_writing_pack(task, share)
                                                                : start_reading_pack(task);
}

PackFiles::PackFiles(const Pack& pack)
    : pack_(pack), root_(open_root(pack.root->path, is_worker_ ? Failure::workers : Failure::io)) {}

Beneath& PackFiles::tree() {
  return tree_ ? *tree_ : tree_.emplace(root_.open(pack_.tree, O_PATH | O_DIRECTORY));
}

File PackFiles::open_pack() { return root_.open_regular(pack_.file, O_RDONLY); }

bool PackFiles::has_tree() {
  try {
    tree();
    return true;
  } catch (const Error&) {
    return false;
  }
}

Bytes PackFiles::view() { return pack_.shows_view && has_tree() ? view_of(tree()) : Bytes(); }

File PackFiles::open_source(Beneath& files, const Part& part) const {
  return pack_.root->serves_others ? files.open_regular(part.path, O_RDONLY)
                                   : files.open(part.path, O_RDONLY);
}

CellResult::Source PackFiles::state_of(const File& source, const Part& part) const {
  const struct stat status = source.fresh_status();
  if (stamp_of(status) == part.stamp && (part.inode == 0 || part.inode == status.st_ino)) {
    return CellResult::Source::steady;
  }
  return is_worker_ && same_on_another_mount(stamp_of(status), part.stamp)
             ? CellResult::Source::seems_steady
             : CellResult::Source::moved;
}

File PackFiles::open_to_write(Beneath& directory, const std::string& path, mode_t mode) const {
  require_temporary_name(path);
  return is_worker_ ? directory.open_regular(path, O_WRONLY)
                    : directory.open(path, O_WRONLY | O_CREAT, mode);
}

}  // namespace counterchain
