#include "common/base/bulk_writer.hpp"

#include "common/base/file_system.hpp"

namespace counterchain {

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
