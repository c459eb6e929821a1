#include "coordinator/job/sealed_writer.hpp"

#include "common/base/buffer.hpp"
#include "common/segment/segment.hpp"

namespace counterchain {

SealedWriter::SealedWriter(Container container, Write write)
    : container_(std::move(container)), write_(std::move(write)), held_(container_.segment_size) {
  put(container_.header_bytes);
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
  const Scheme& scheme = container_.scheme;
  const Buffer sealed(sealed_segment_size(scheme, held_size_));
  seal_segment(scheme, auto_kernel, container_.keys.for_segment(scheme, index_++, last).view(),
               held_.view().first(std::exchange(held_size_, 0)), sealed.bytes());
  put(sealed.bytes());
}

void SealedWriter::put(ByteView bytes) {
  write_(written_, bytes);
  written_ += bytes.size();
}

Bytes sealed_bytes(const Container& container, ByteView plaintext) {
  Bytes file;
  SealedWriter writer(container, [&](std::uint64_t, ByteView bytes) { append(file, bytes); });
  writer.add(plaintext);
  writer.finish();
  return file;
}

}  // namespace counterchain
