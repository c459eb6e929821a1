#include "common/base/bulk_writer.hpp"

#include <linux/magic.h>
#include <sys/vfs.h>

namespace counterchain {

bool admits_one_writer(const File& file) {
  struct statfs system{};
  fstatfs(file.descriptor(), &system);
  const auto type = static_cast<std::uint32_t>(system.f_type);
  return type == TMPFS_MAGIC || type == EXT4_SUPER_MAGIC || type == XFS_SUPER_MAGIC ||
         type == BTRFS_SUPER_MAGIC;
}

BulkWriter::BulkWriter(const File& file) : file_(file), takes_turns_(admits_one_writer(file)) {}

void BulkWriter::write(ByteView bytes, std::uint64_t offset) {
  {
    const auto turn = takes_turns_ ? std::unique_lock(turn_) : std::unique_lock<std::mutex>();
    file_.write(bytes, offset);
  }
  // The count serves a file that is filled from many places, and the offset, one that many
  // processes fill.
  if (passes_a_step(bytes, written_.fetch_add(bytes.size())) || passes_a_step(bytes, offset)) {
    file_.leave_cache();
  }
}

}  // namespace counterchain
