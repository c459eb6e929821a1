#include "common/task/cell_source.hpp"

#include <algorithm>
#include "common/base/clock.hpp"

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
  if (sources_.empty()) {
    start_part();
  }
  CellResult& done = result_.cells.emplace_back(CellResult::Source::unread);
  if (sources_.front().read(cell, content)) {
    done.source = CellResult::Source::steady;
    // Reading the CPU's clock is a system call, which would cost a small file more than this does.
    const double start = wall_seconds();
    done.print = print_of(pack_.print_keys.view(), content);
    // The task carries each cell's earlier fingerprint, so no node needs a table of all stored
    // content. In return, a pack's size is known only when its task ends.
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

// Where calls are slow, the small files that come next are read together. The crew's threads only
// wait, so the threads that compute stay as few as the cores, and packs stay large.
void CellSource::start_part() {
  Crew& crew = *pack_.root->crew;
  std::uint64_t bytes = 0;
  for (std::size_t next = part_;
       crew.waits() && next < pack_.parts.size() && sources_.size() < Crew::batch_files; ++next) {
    const Part& part = pack_.parts[next];
    bytes += part.size();
    if (!part.sealed.bytes.empty() || bytes > std::min(crew.batch_bytes(), pack_.size_wanted)) {
      break;
    }
    sources_.emplace_back(part, files_);
  }
  if (sources_.size() < 2 || !files_.has_tree()) {
    sources_.clear();
    sources_.emplace_back(pack_.parts[part_], files_);
    return;
  }
  const auto fetch = [&](std::size_t number, Beneath& tree) {
    constexpr std::uint64_t calls = 6;
    sources_[number].fetch(tree);
    return calls + pack_.parts[part_ + number].size() / Crew::bytes_of_a_call;
  };
  crew.for_each(sources_.size(), files_.tree(), fetch, [&] { pack_.root->advance(0); });
}

void CellSource::end_part() {
  SourceFile& source = sources_.front();
  CellResult::Source& last = result_.cells.back().source;
  const CellResult::Source state = source.end();
  // A cell that has been read is in the pack.
  last = last == CellResult::Source::unread ? last : std::min(state, CellResult::Source::moved);
  if (source.opening_seconds() != 0) {
    pack_.root->crew->note(source.opening_seconds(), 1);
  }
  Sighting& found = source.found();
  if (found.problem && !pack_.parts[part_].is_unopened) {
    result_.faults.push_back(
        {Fault::Kind::source, part_, 0, found.problem->what(), found.problem->code()});
  } else if (found.problem || !found.attributes.readable.empty() || found.attributes.problem != 0) {
    found.number = static_cast<std::uint32_t>(part_);
    result_.sightings.push_back(std::move(found));
  }
  sources_.pop_front();
  ++part_;
  cell_ = 0;
}

}  // namespace counterchain
