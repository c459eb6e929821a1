#include "coordinator/job/shared_output.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include "common/task/pages.hpp"
#include "common/task/receipt.hpp"

namespace counterchain {

SharedOutput::Receipt SharedOutput::receipt_at(std::uint64_t offset, std::uint64_t size,
                                               ByteView digest) {
  Receipt receipt{offset, size, is_keyed(digest)};
  copy_bytes(digest, receipt.digest);
  return receipt;
}

void SharedOutput::complete(const Task& task, const Result& result) {
  const std::uint64_t offset = task.pieces[0].write_offset;
  const std::uint64_t end = offset + result.size;
  receipts_.push_back(receipt_at(offset, result.size, result.digest));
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
  receipts_.push_back(receipt_at(offset, bytes.size(), receipt_for(bytes, {}, auto_kernel)));
}

void SharedOutput::read_back(const Caller& caller) const {
  const File file = File::open(output_.temporary_path(), O_RDONLY);
  // Otherwise this host's cache would answer for the storage.
  sync_to_storage(file, caller);
  file.leave_cache();
  Bytes stored;
  for (const Receipt& receipt : receipts_) {
    caller.pulse();
    stored.resize(receipt.size);
    const std::size_t size = file.read(stored, receipt.offset);
    const Secret key = receipt.is_keyed ? receipt_key_ : Secret();
    if (receipt_at(receipt.offset, size, receipt_for(stored, key, auto_kernel)) != receipt) {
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
