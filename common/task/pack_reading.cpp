#include <map>

#include "common/base/clock.hpp"
#include "common/format/pack/compression.hpp"
#include "common/task/part_writer.hpp"
#include "common/task/segment_cursor.hpp"

namespace counterchain {
namespace {

// Frames have to be expanded to be verified, and all else only needs its tags.
Operation on_segments_of(const Pack& pack) {
  const bool has_frames = std::ranges::any_of(pack.parts, [](const Part& part) {
    return std::ranges::any_of(part.cells, &Cell::is_compressed);
  });
  return has_frames ? Operation::open : on_segments(pack.operation);
}

class PackReading final : public PackRun {
 public:
  explicit PackReading(const Task& task)
      : task_(task), cursor_(container_of({pack_.header, task.key}), operation_, task.kernel) {
    for (const Part& part : pack_.parts) {
      for (const Cell& cell : part.cells) {
        cells_.emplace_back(&part, &cell);
      }
    }
  }

  std::optional<Task> next() override {
    if (!pack_.is_read_whole) {
      pass_cells_before(cursor_.index() * segment_size_, unread_);
      if (unread_ == cells_.size()) {
        return std::nullopt;
      }
      cursor_.seek(std::max(cursor_.index(), cells_[unread_].second->pack_offset / segment_size_));
    }
    const std::uint64_t start = cursor_.read_offset();
    if (start >= pack_.stored_size) {
      return std::nullopt;
    }
    const std::uint64_t size = std::min(cursor_.full_size(), pack_.stored_size - start);
    const Buffer stored =
        memory_.part(Payload::body_start - cursor_.container().scheme.sizes().head, size);
    read(start, stored.bytes());
    Task task = cursor_.next(size, start + size == pack_.stored_size,
                             {.data = stored, .room = memory_.bytes()});
    task.receipt_key = task_.receipt_key;
    return task;
  }

  void take(const Piece& segment, const Result& result) override {
    const std::uint64_t start = std::min(segment.write_offset, pack_.plaintext_size);
    const std::uint64_t size = std::min(segment_size_, pack_.plaintext_size - start);
    if (const auto failed = failed_reads_.extract(segment.read_offset)) {
      result_.faults.push_back(
          {Fault::Kind::unreadable, start, size, failed.mapped().what(), failed.mapped().code()});
    } else if (result.forged || (operation_ == Operation::open && result.size < size)) {
      result_.faults.push_back(
          {Fault::Kind::forged, start, size, file_.name() + " fails authentication"});
    } else if (operation_ == Operation::open) {
      take_plaintext(start, result.data.bytes().first(size));
    }
    result_.compute_seconds += result.compute_seconds;
    if (!result.receipt.empty()) {
      result_.receipt = copy_of(sha256({result_.receipt, result.receipt}));
    }
    pack_.root->advance(pack_.is_read_whole ? size : std::exchange(bytes_done_, 0));
  }

  Result finish() override {
    parts_.finish(result_);
    result_.view = files_.view();
    return std::move(result_);
  }

 private:
  void pass_cells_before(std::uint64_t pack_offset, std::size_t& first) const {
    while (first < cells_.size() && cells_[first].second->pack_end() <= pack_offset) {
      ++first;
    }
  }

  void read(std::uint64_t offset, MutableBytes out) {
    std::size_t count = 0;
    try {
      if (file_.descriptor() < 0) {
        file_ = files_.open_pack();
      }
      count = file_.read(out, offset);
    } catch (const Error& error) {
      failed_reads_.emplace(offset, error);
    }
    // They fail authentication.
    std::ranges::fill(out.subspan(count), 0);
  }

  void take_plaintext(std::uint64_t start, ByteView bytes) {
    const std::uint64_t end = start + bytes.size();
    pass_cells_before(start, unfinished_);
    for (std::size_t at = unfinished_; at < cells_.size() && cells_[at].second->pack_offset < end;
         ++at) {
      const Cell& cell = *cells_[at].second;
      const std::uint64_t from = std::max<std::uint64_t>(start, cell.pack_offset);
      if (const std::uint64_t to = std::min(end, cell.pack_end()); from < to) {
        take_piece(at, from - cell.pack_offset, bytes.subspan(from - start, to - from));
      }
    }
  }

  void take_piece(std::size_t number, std::uint64_t offset, ByteView piece) {
    const auto [part, cell] = cells_[number];
    if (!cell->is_compressed() && pack_.operation != Operation::compare) {
      if (pack_.operation == Operation::open) {
        parts_.write(*part, cell->offset + offset, piece);
      }
      bytes_done_ += piece.size();
    } else if (piece.size() == cell->stored_length) {
      take_cell(*part, *cell, piece);
    } else {
      // It stays short if one of its segments has failed.
      Bytes& gathered = gathered_[number];
      append(gathered, piece);
      if (gathered.size() == cell->stored_length) {
        take_cell(*part, *cell, gathered);
        gathered_.erase(number);
      }
    }
  }

  void take_cell(const Part& part, const Cell& cell, ByteView content) {
    bytes_done_ += cell.length;
    if (cell.is_compressed()) {
      const double start = wall_seconds();
      const MutableBytes room = expanded_.bytes().first(cell.length);
      if (!expander_.expand(content, room)) {
        refuse(cell, file_.name() + " has a frame that does not expand to its cell");
        return;
      }
      content = room;
      result_.compute_seconds += wall_seconds() - start;
    }
    if (pack_.operation == Operation::open) {
      parts_.write(part, cell.offset, content);
    } else if (pack_.operation == Operation::compare) {
      compare(part, cell, content);
    }
  }

  void compare(const Part& part, const Cell& cell, ByteView content) {
    if (print_of(pack_.print_keys.view(), content) != cell.print) {
      refuse(cell, file_.name() + " does not hold what was read for it");
      return;
    }
    if (part.path.empty()) {
      return;
    }
    try {
      const File source = files_.open_source(files_.tree(), part);
      const Buffer own(cell.length);
      const ByteView found = own.bytes().first(source.read(own.bytes(), cell.offset));
      if (text_of(found) != text_of(content) &&
          files_.state_of(source, part) != CellResult::Source::moved) {
        refuse(cell, "the pack differs from " + source.name());
      }
    } catch (const Error& error) {
      result_.faults.push_back({Fault::Kind::source,
                                static_cast<std::uint64_t>(&part - pack_.parts.data()), 0,
                                error.what(), error.code()});
    }
  }

  void refuse(const Cell& cell, const std::string& cause) {
    result_.faults.push_back({Fault::Kind::forged, cell.pack_offset, cell.stored_length, cause});
  }

  const Task& task_;
  const Pack& pack_ = std::get<Pack>(task_.work);
  Operation operation_ = on_segments_of(pack_);
  SegmentCursor cursor_;
  std::uint64_t segment_size_ = cursor_.container().segment_size;
  PackFiles files_{pack_};
  PartWriter parts_{pack_, files_};
  File file_;
  Buffer memory_{Payload::body_start + cursor_.full_size()};
  Expander expander_;
  Buffer expanded_{max_cell_size};
  std::vector<std::pair<const Part*, const Cell*>> cells_;
  // The first that reaches beyond the segments handed out, and beyond those taken.
  std::size_t unread_ = 0;
  std::size_t unfinished_ = 0;
  // Of those that lie in several segments.
  std::map<std::size_t, Bytes> gathered_;
  // By their offset in the pack's file.
  std::map<std::uint64_t, Error> failed_reads_;
  std::uint64_t bytes_done_ = 0;
  Result result_{.size = task_.size()};
};

}  // namespace

std::unique_ptr<PackRun> start_reading_pack(const Task& task) {
  return std::make_unique<PackReading>(task);
}

}  // namespace counterchain
