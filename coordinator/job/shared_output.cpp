#include "coordinator/job/shared_output.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include "common/task/pages.hpp"

namespace counterchain {

void SharedOutput::complete(const Task& task, const Result& result) {
  const std::uint64_t offset = task.pieces[0].write_offset;
  const std::uint64_t end = offset + result.size;
  copy_bytes(result.digest, receipts_.emplace_back(Receipt{offset, result.size, {}}).digest);
  const PageCut cut(task, result.size);
  if (result.spill_digest.empty()) {
    // An older worker has written all of its own segment, and nothing of the next.
    Bytes spill(cut.spill);
    seal_spill(task, spill);
    output_.write(end, spill);
  } else {
    output_.write(offset, result.data.bytes().first(cut.returned_head));
    output_.write(end - cut.returned_tail, result.data.bytes().last(cut.returned_tail));
  }
}

void SharedOutput::note(std::uint64_t offset, ByteView bytes) {
  receipts_.push_back({offset, bytes.size(), sha256({bytes})});
}

void SharedOutput::read_back(const Caller& caller) const {
  const File file = File::open(output_.temporary_path(), O_RDONLY);
  // Otherwise this host's cache would answer for the storage.
  sync_to_storage(file, caller);
  posix_fadvise(file.descriptor(), 0, 0, POSIX_FADV_DONTNEED);
  Bytes stored;
  for (const Receipt& receipt : receipts_) {
    caller.pulse();
    stored.resize(receipt.size);
    if (file.read(stored, receipt.offset) != stored.size() || sha256({stored}) != receipt.digest) {
      throw Error(Failure::io,
                  fmt::format("the shared file system has not kept bytes {}-{} of the output as "
                              "they were written",
                              receipt.offset, receipt.offset + receipt.size - 1),
                  "it may write back whole pages, which only older workers share; upgrade them, or "
                  "leave out --shared");
    }
  }
}

}  // namespace counterchain
