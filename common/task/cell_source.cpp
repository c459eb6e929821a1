#include "common/task/cell_source.hpp"

#include "common/base/clock.hpp"
#include "common/task/execute.hpp"

namespace counterchain {

CellSource::CellSource(const Pack& pack, PackFiles& files, Result& result)
    : pack_(pack), files_(files), result_(result) {
  if (pack.compression != 0) {
    compressor_.emplace(pack.compression);
  }
}

std::size_t CellSource::add_cell(MutableBytes room) {
  const Part& part = pack_.parts[part_];
  const Cell& cell = part.cells[cell_++];
  const MutableBytes content = room.first(cell.length);
  CellResult& done = result_.cells.emplace_back(read(part, cell, content));
  if (done.source != CellResult::Source::unread) {
    // Reading the CPU's clock is a system call, which would cost a small file more than this does.
    const double start = wall_seconds();
    done.print = print_of(pack_.print_keys.view(), content);
    if (done.print != cell.print && !pack_.file.empty()) {
      done.stored_length =
          compressor_ ? static_cast<std::uint32_t>(compressor_->shrink(content)) : cell.length;
    }
    result_.compute_seconds += wall_seconds() - start;
  }
  size_ += done.stored_length;
  if (cell_ == part.cells.size() || is_done()) {
    end_part();
  }
  pack_.root->advance(cell.length);
  return done.stored_length;
}

CellResult::Source CellSource::read(const Part& part, const Cell& cell, MutableBytes out) {
  try {
    if (!has_failed_) {
      if (file_.descriptor() < 0) {
        file_ = files_.open_source(part);
      }
      if (part.sealed.bytes.empty()) {
        has_failed_ = file_.read(out, cell.offset) != out.size();
      } else {
        read_plaintext(part, cell.offset, out);
      }
    }
  } catch (const Error& error) {
    note_fault(error);
  }
  return has_failed_ ? CellResult::Source::unread : CellResult::Source::steady;
}

void CellSource::read_plaintext(const Part& part, std::uint64_t offset, MutableBytes out) {
  if (!cursor_) {
    cursor_.emplace(container_of(part.sealed), Operation::open);
  }
  const std::uint64_t segment_size = cursor_->container().segment_size;
  while (!out.empty()) {
    if (const std::uint64_t index = offset / segment_size; index + 1 != cursor_->index()) {
      cursor_->seek(index);
      const std::uint64_t start = std::min(cursor_->read_offset(), part.stamp.size);
      const Buffer room(std::min(cursor_->full_size(), part.stamp.size - start));
      const Buffer stored = room.part(0, file_.read(room.bytes(), start));
      plaintext_ =
          execute(cursor_->next(stored.size(), start + room.size() == part.stamp.size, {stored}))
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

void CellSource::note_fault(const Error& error) {
  has_failed_ = true;
  result_.faults.push_back({Fault::Kind::source, part_, 0, error.what(), error.code()});
}

void CellSource::end_part() {
  try {
    if (!has_failed_ && !cursor_ && files_.has_moved(file_, pack_.parts[part_])) {
      result_.cells.back().source = CellResult::Source::moved;
    }
  } catch (const Error& error) {
    note_fault(error);
  }
  ++part_;
  cell_ = 0;
  file_ = {};
  has_failed_ = false;
  cursor_.reset();
}

}  // namespace counterchain
