#include "common/task/pack_run.hpp"

#include <fcntl.h>

namespace counterchain {

Beneath open_root(const std::string& root, Failure failure) {
  if (root.empty()) {
    throw Error(Failure::workers, "it shares no directory", "start it with --share DIR");
  }
  return Beneath(root, failure);
}

std::unique_ptr<PackRun> start_pack(const Task& task) {
  return std::get<Pack>(task.work).operation == Operation::seal ? start_writing_pack(task)
                                                                : start_reading_pack(task);
}

PackFiles::PackFiles(const Pack& pack)
    : pack_(pack), root_(open_root(pack.root->path, is_worker_ ? Failure::workers : Failure::io)) {}

Beneath& PackFiles::tree() {
  return tree_ ? *tree_ : tree_.emplace(root_.open(pack_.tree, O_PATH | O_DIRECTORY));
}

File PackFiles::open_pack() { return root_.open_regular(pack_.file, O_RDONLY); }

File PackFiles::open_source(const Part& part) {
  return is_worker_ ? tree().open_regular(part.path, O_RDONLY) : tree().open(part.path, O_RDONLY);
}

bool PackFiles::has_moved(const File& source, const Part& part) const {
  const FileStamp stamp = source.stamp();
  return is_worker_ ? !same_on_another_mount(stamp, part.stamp) : stamp != part.stamp;
}

File PackFiles::open_to_write(Beneath& directory, const std::string& path, mode_t mode) const {
  require_temporary_name(path);
  return is_worker_ ? directory.open_regular(path, O_WRONLY)
                    : directory.open(path, O_WRONLY | O_CREAT, mode);
}

}  // namespace counterchain
