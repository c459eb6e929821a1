#include "common/task/source_file.hpp"

#include "common/base/clock.hpp"
#include "common/base/file_system.hpp"
#include "common/task/execute.hpp"

namespace counterchain {

template <typename Step>
void SourceFile::attempt(const Step& step) {
  try {
    if (state_ != CellResult::Source::unread) {
      step();
    }
  } catch (const Error& error) {
    found_.problem = std::make_shared<Error>(error);
    state_ = CellResult::Source::unread;
  }
}

void SourceFile::open(Beneath& tree) {
  file_ = files_.open_source(tree, part_);
  if (part_.is_unopened && has_holes(file_, part_.stamp.size)) {
    state_ = CellResult::Source::unread;
  }
}

void SourceFile::fetch(Beneath& tree) {
  attempt([&] { open(tree); });
  const Buffer all(part_.size());
  std::size_t size = 0;
  for (const Cell& cell : part_.cells) {
    size += read(cell, all.bytes().subspan(size, cell.length)) ? cell.length : 0;
  }
  end();
  fetched_ = all.part(0, state_ == CellResult::Source::unread ? 0 : size);
}

bool SourceFile::read(const Cell& cell, MutableBytes out) {
  if (fetched_ && state_ != CellResult::Source::unread) {
    copy_bytes(fetched_->bytes().first(out.size()), out);
    fetched_ = fetched_->part(out.size(), fetched_->size() - out.size());
    return true;
  }
  attempt([&] {
    if (file_.descriptor() < 0) {
      const double start = wall_seconds();
      open(files_.tree());
      opening_seconds_ = wall_seconds() - start;
    }
  });
  attempt([&] {
    if (!part_.sealed.bytes.empty()) {
      read_plaintext(cell.offset, out);
    } else if (file_.read(out, cell.offset) != out.size()) {
      state_ = CellResult::Source::unread;
    }
  });
  return state_ != CellResult::Source::unread;
}

void SourceFile::read_plaintext(std::uint64_t offset, MutableBytes out) {
  if (!cursor_) {
    cursor_ = std::make_unique<SegmentCursor>(container_of(part_.sealed), Operation::open);
  }
  const std::uint64_t segment_size = cursor_->container().segment_size;
  while (!out.empty()) {
    if (const std::uint64_t index = offset / segment_size; index + 1 != cursor_->index()) {
      cursor_->seek(index);
      const std::uint64_t start = std::min(cursor_->read_offset(), part_.stamp.size);
      const Buffer room(std::min(cursor_->full_size(), part_.stamp.size - start));
      const Buffer stored = room.part(0, file_.read(room.bytes(), start));
      plaintext_ =
          execute(cursor_->next(stored.size(), start + room.size() == part_.stamp.size, {stored}))
              .data;
    }
    if (offset % segment_size >= plaintext_.size()) {
      throw Error(Failure::damaged, file_.name() + " fails authentication");
    }
    const ByteView rest = plaintext_.bytes().subspan(offset % segment_size);
    const std::size_t count = std::min(rest.size(), out.size());
    copy_bytes(rest.first(count), out);
    out = out.subspan(count);
    offset += count;
  }
}

CellResult::Source SourceFile::end() {
  if (file_.descriptor() >= 0 && !cursor_) {
    attempt([&] {
      if (part_.is_unopened) {
        found_.attributes = attributes_of(file_);
      }
      const bool has_more = part_.is_unopened && has_bytes_beyond(file_, part_.stamp.size);
      state_ = has_more ? CellResult::Source::moved : files_.state_of(file_, part_);
    });
  }
  file_ = {};
  return state_;
}

}  // namespace counterchain
