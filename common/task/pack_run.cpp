#include "common/task/pack_run.hpp"

#include <fcntl.h>

#include "common/base/file_system.hpp"
#include "common/format/header/keyed_header.hpp"

namespace counterchain {

Beneath open_root(const std::string& root, Failure failure) {
  if (root.empty()) {
    throw Error(Failure::workers, "it shares no directory", "start it with --share DIR");
  }
  return Beneath(root, failure);
}

PackRun::PackRun(const Task& task)
    : task_(task),
      pack_(std::get<Pack>(task.work)),
      pack_root_(*pack_.root),
      cursor_(container_of({pack_.header, task.key}), on_segments(pack_.operation), task.kernel),
      root_(open_root(pack_root_.path, pack_root_.is_worker ? Failure::workers : Failure::io)),
      result_{.size = task.size()} {
  if (pack_.operation == Operation::seal) {
    pack_file_ = open_to_write(root_, pack_.file, 0666);
    writer_.emplace(pack_file_).write(pack_.header, 0);
  }
}

Task PackRun::next() {
  const Container& container = cursor_.container();
  cursor_.seek(
      std::max(cursor_.index(), pack_.parts[next_part_].pack_offset / container.segment_size));
  const std::uint64_t start = cursor_.geometry().plaintext_start(cursor_.index());
  const std::uint64_t end = std::min(pack_.plaintext_size, start + container.segment_size);
  while (has_next() && pack_.parts[next_part_].pack_end() <= end) {
    ++next_part_;
  }
  Task task = cursor_.next(pack_.operation == Operation::seal
                               ? end - start
                               : sealed_segment_size(container.scheme, end - start),
                           end == pack_.plaintext_size, {.storage = this});
  task.receipt_key = task_.receipt_key;
  return task;
}

void PackRun::take(const Piece& segment, const Result& result) {
  const bool seals = pack_.operation == Operation::seal;
  const std::uint64_t start = seals ? segment.read_offset : segment.write_offset;
  const std::uint64_t size =
      std::min(cursor_.container().segment_size, pack_.plaintext_size - start);
  if (const auto failed = failed_reads_.extract(segment.read_offset)) {
    result_.faults.push_back(
        {Fault::Kind::unreadable, start, size, failed.mapped().what(), failed.mapped().code()});
  } else if (result.forged) {
    result_.faults.push_back(
        {Fault::Kind::forged, start, size, pack_file_.name() + " fails authentication"});
  }
  result_.compute_seconds += result.compute_seconds;
  if (!result.receipt.empty()) {
    result_.receipt = copy_of(sha256({result_.receipt, result.receipt}));
  }
  pack_root_.advance(size);
}

Result PackRun::finish() {
  if (pack_.operation == Operation::seal) {
    if (pack_root_.is_worker) {
      pack_file_.sync();
      pack_file_.leave_cache();
    }
    pack_file_.close();
  } else if (pack_.operation == Operation::open) {
    close_written_part();
    if (first_written_.descriptor() >= 0 && !sync_file_system(first_written_)) {
      result_.faults.push_back(
          {Fault::Kind::unsynced, 0, pack_.plaintext_size,
           "a write has failed on the file system of " + first_written_.name()});
    }
  }
  return std::move(result_);
}

void PackRun::read(std::uint64_t offset, MutableBytes out) {
  if (pack_.operation != Operation::seal) {
    read_pack(offset, out);
    return;
  }
  each_part(offset, out, [&](const Part& part, std::uint64_t at, MutableBytes share) {
    if (!read_source(part, at, share)) {
      std::ranges::fill(share, 0);
    }
  });
}

void PackRun::write(std::uint64_t offset, ByteView bytes) {
  if (pack_.operation == Operation::seal) {
    writer_->write(bytes, offset);
    return;
  }
  each_part(offset, bytes, [&](const Part& part, std::uint64_t at, ByteView share) {
    if (pack_.operation == Operation::compare) {
      compare(part, at, share);
    } else if (const File& file = file_of(part); writer_) {
      writer_->write(share, at);
    } else {
      file.write(share, at);
    }
  });
}

template <typename Span, typename Visit>
void PackRun::each_part(std::uint64_t offset, Span bytes, const Visit& visit) {
  const std::uint64_t end = offset + bytes.size();
  for (const Part& part : std::span(pack_.parts).subspan(unfinished_part_)) {
    if (part.pack_offset >= end) {
      break;
    }
    const std::uint64_t from = std::max(offset, part.pack_offset);
    const std::uint64_t to = std::min(end, part.pack_end());
    if (from < to) {
      visit(part, part.offset + (from - part.pack_offset), bytes.subspan(from - offset, to - from));
    }
  }
  while (unfinished_part_ < pack_.parts.size() && pack_.parts[unfinished_part_].pack_end() <= end) {
    ++unfinished_part_;
  }
}

File PackRun::open_to_write(Beneath& directory, const std::string& path, mode_t mode) const {
  require_temporary_name(path);
  return pack_root_.is_worker ? directory.open_regular(path, O_WRONLY)
                              : directory.open(path, O_WRONLY | O_CREAT, mode);
}

const File& PackRun::file_of(const Part& part) {
  if (part_file_.descriptor() >= 0 && part.path == part_path_) {
    return part_file_;
  }
  if (!tree_) {
    tree_.emplace(root_.open(pack_.tree, O_PATH | O_DIRECTORY));
  }
  if (pack_.operation == Operation::open) {
    close_written_part();
    part_file_ = open_to_write(*tree_, part.path, 0600);
    if (!syncs_each_) {
      choose_how_to_sync();
    }
    writer_.reset();
    if (part.length >= BulkWriter::step) {
      writer_.emplace(part_file_);
    }
  } else {
    part_file_ = pack_root_.is_worker ? tree_->open_regular(part.path, O_RDONLY)
                                      : tree_->open(part.path, O_RDONLY);
  }
  part_path_ = part.path;
  return part_file_;
}

// The coordinator syncs its own file system once, after the last pack.
void PackRun::choose_how_to_sync() {
  syncs_each_ = pack_.syncs_each_file || !syncs_as_a_whole(part_file_);
  if (pack_root_.is_worker && !*syncs_each_) {
    first_written_ = File::duplicate(part_file_.descriptor(), part_file_.name());
  }
}

void PackRun::close_written_part() {
  if (part_file_.descriptor() < 0) {
    return;
  }
  if (*syncs_each_) {
    part_file_.sync();
  }
  part_file_.close();
}

bool PackRun::read_source(const Part& part, std::uint64_t offset, MutableBytes out) {
  if (failed_part_ == &part) {
    return false;
  }
  try {
    const File& file = file_of(part);
    const bool whole = file.read(out, offset) == out.size();
    const FileStamp stamp = file.stamp();
    if (!whole ||
        !(pack_root_.is_worker ? same_on_another_mount(stamp, part.stamp) : stamp == part.stamp)) {
      throw changed_while_read(file.name());
    }
    return true;
  } catch (const Error& error) {
    failed_part_ = &part;
    result_.faults.push_back(
        {Fault::Kind::source, part.pack_offset, part.length, error.what(), error.code()});
    return false;
  }
}

void PackRun::compare(const Part& part, std::uint64_t offset, ByteView opened) {
  const Buffer source(opened.size());
  if (read_source(part, offset, source.bytes()) && !std::ranges::equal(source.bytes(), opened)) {
    failed_part_ = &part;
    result_.faults.push_back({Fault::Kind::forged, part.pack_offset, part.length,
                              "the pack differs from " + part_file_.name()});
  }
}

void PackRun::read_pack(std::uint64_t offset, MutableBytes out) {
  std::size_t count = 0;
  try {
    if (pack_file_.descriptor() < 0) {
      pack_file_ = root_.open_regular(pack_.file, O_RDONLY);
    }
    count = pack_file_.read(out, offset);
  } catch (const Error& error) {
    failed_reads_.emplace(offset, error);
  }
  // They fail authentication.
  std::ranges::fill(out.subspan(count), 0);
}

}  // namespace counterchain
