#include "coordinator/job/sealed_writer.hpp"

#include "common/task/execute.hpp"

namespace counterchain {

SealedWriter::SealedWriter(Container container, Write write, std::string_view kernel)
    : cursor_(std::move(container), Operation::seal, kernel),
      write_(std::move(write)),
      held_(cursor_.full_size()) {
  write_(0, cursor_.container().header_bytes);
}

void SealedWriter::add(ByteView plaintext) {
  while (!plaintext.empty()) {
    if (held_size_ == held_.size()) {
      seal_held(false);
    }
    const std::size_t count = std::min(plaintext.size(), held_.size() - held_size_);
    copy_bytes(plaintext.first(count), held_.writable().subspan(held_size_));
    held_size_ += count;
    plaintext = plaintext.subspan(count);
  }
}

void SealedWriter::seal_held(bool last) {
  const Buffer plaintext(nullptr, held_.writable().first(std::exchange(held_size_, 0)));
  const Task task = cursor_.next(plaintext.size(), last, {plaintext});
  write_(std::get<Segment>(task.work).piece.write_offset, execute(task).data.bytes());
}

Bytes sealed_bytes(const Container& container, ByteView plaintext) {
  Bytes file;
  file.reserve(Geometry(container).file_size_for(plaintext.size()));
  SealedWriter writer(container, [&](std::uint64_t, ByteView bytes) { append(file, bytes); });
  writer.add(plaintext);
  writer.finish();
  return file;
}

}  // namespace counterchain
