#include "common/task/pack_run.hpp"

#include <fcntl.h>

#include "common/base/file_system.hpp"
#include "common/container/keyed_header.hpp"

namespace counterchain {

Beneath open_root(const std::string& root, Failure failure) {
  if (root.empty()) {
    throw Error(Failure::workers, "it shares no directory", "start it with --share DIR");
  }
  return Beneath(root, failure);
}

PackRun::PackRun(const Task& task)
    : task_(task),
      pack_(*task.pack),
      site_(*task.site),
      container_(container_of({pack_.header, task.key})),
      geometry_(container_),
      root_(open_root(site_.root, site_.is_worker ? Failure::workers : Failure::io)),
      result_{.size = task.size()} {
  if (task.operation == Operation::seal_pack) {
    pack_file_ = open_to_write(root_, pack_.file, 0666);
    writer_.emplace(pack_file_).write(pack_.header, 0);
  }
}

Task PackRun::next() {
  const std::uint64_t index =
      std::max(next_index_, pack_.parts[next_part_].pack_offset / container_.segment_size);
  next_index_ = index + 1;
  const std::uint64_t start = geometry_.plaintext_start(index);
  const std::uint64_t end = std::min(pack_.size, start + container_.segment_size);
  while (has_next() && pack_.parts[next_part_].pack_end() <= end) {
    ++next_part_;
  }
  const std::uint64_t stored = geometry_.stored_start(index);
  const Scheme& scheme = container_.scheme;
  return {.operation = on_segments(task_.operation),
          .scheme = scheme,
          .kernel = task_.kernel,
          .key = container_.keys.for_segment(scheme, index, end == pack_.size),
          .pieces = {task_.operation == Operation::seal_pack
                         ? Piece{end - start, {}, start, stored}
                         : Piece{sealed_segment_size(scheme, end - start), {}, stored, start}},
          .storage = this,
          .wants_digest = task_.wants_digest};
}

void PackRun::take(const Piece& segment, const Result& result) {
  const bool seals = task_.operation == Operation::seal_pack;
  const std::uint64_t start = seals ? segment.read_offset : segment.write_offset;
  const std::uint64_t size = std::min(container_.segment_size, pack_.size - start);
  if (const auto failed = failed_reads_.extract(segment.read_offset)) {
    result_.faults.push_back({Fault::Kind::unreadable, start, size, failed.mapped()});
  } else if (result.forged) {
    result_.faults.push_back(
        {Fault::Kind::forged, start, size, pack_file_.name() + " fails authentication"});
  }
  result_.compute_seconds += result.compute_seconds;
  if (task_.wants_digest) {
    result_.digest = copy_of(sha256({result_.digest, result.digest}));
  }
  site_.advance(size);
}

Result PackRun::finish() {
  if (task_.operation == Operation::seal_pack) {
    if (site_.is_worker) {
      pack_file_.sync();
      pack_file_.leave_cache();
    }
    pack_file_.close();
  } else if (task_.operation == Operation::open_pack) {
    close_written_part();
    if (first_written_.descriptor() >= 0 && !sync_file_system(first_written_)) {
      result_.faults.push_back(
          {Fault::Kind::unsynced, 0, pack_.size,
           "a write has failed on the file system of " + first_written_.name()});
    }
  }
  return std::move(result_);
}

void PackRun::read(std::uint64_t offset, MutableBytes out) {
  if (task_.operation != Operation::seal_pack) {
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
  if (task_.operation == Operation::seal_pack) {
    writer_->write(bytes, offset);
    return;
  }
  each_part(offset, bytes, [&](const Part& part, std::uint64_t at, ByteView share) {
    if (task_.operation == Operation::compare_pack) {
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
  return site_.is_worker ? directory.open_regular(path, O_WRONLY)
                         : directory.open(path, O_WRONLY | O_CREAT, mode);
}

const File& PackRun::file_of(const Part& part) {
  if (part_file_.descriptor() >= 0 && part.path == part_path_) {
    return part_file_;
  }
  if (!tree_) {
    tree_.emplace(root_.open(pack_.tree, O_PATH | O_DIRECTORY));
  }
  if (task_.operation == Operation::open_pack) {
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
    part_file_ = site_.is_worker ? tree_->open_regular(part.path, O_RDONLY)
                                 : tree_->open(part.path, O_RDONLY);
  }
  part_path_ = part.path;
  return part_file_;
}

// The coordinator syncs its own file system once, after the last pack.
void PackRun::choose_how_to_sync() {
  syncs_each_ = pack_.syncs_each_file || !syncs_as_a_whole(part_file_);
  if (site_.is_worker && !*syncs_each_) {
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
        !(site_.is_worker ? same_on_another_mount(stamp, part.stamp) : stamp == part.stamp)) {
      throw changed_while_read(file.name());
    }
    return true;
  } catch (const Error& error) {
    failed_part_ = &part;
    result_.faults.push_back({Fault::Kind::source, part.pack_offset, part.length, error.what()});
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
    failed_reads_.emplace(offset, error.what());
  }
  // They fail authentication.
  std::ranges::fill(out.subspan(count), 0);
}

}  // namespace counterchain
