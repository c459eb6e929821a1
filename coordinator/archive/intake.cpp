#include "coordinator/archive/intake.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cmath>

#include "common/base/clock.hpp"
#include "common/base/file_system.hpp"
#include "coordinator/archive/scan.hpp"

namespace counterchain {
namespace {

constexpr unsigned most_attempts = 3;

// FAT counts time in steps of 2 s, and a write through mmap moves no stamp while its page is dirty,
// which on a disk is for about half a minute.
bool has_changed_lately(const IndexEntry& file) {
  constexpr double minute = 60;
  const double now = seconds_on(CLOCK_REALTIME);
  return 1e-9 * static_cast<double>(file.changed_nanoseconds) > now - minute ||
         std::abs(static_cast<double>(file.modified.tv_sec) - now) < minute;
}

// Lists of cells that a file may still have, each by offset, the likeliest first.
using KnownCells = std::array<std::span<const Cell>, 4>;

// A file keeps the size that it was first stored with, so that its cells go on matching.
std::uint64_t cell_size_for(std::uint64_t file_size, const KnownCells& known) {
  constexpr std::uint64_t cells_wanted = 4096;
  std::uint64_t size = divide_rounding_up(file_size, cells_wanted);
  for (const std::span<const Cell> cells : known) {
    if (cells.size() > 1 && cells[0].print != no_print) {
      size = std::ranges::max(cells, {}, &Cell::length).length;
      break;
    }
  }
  return std::bit_ceil(std::clamp<std::uint64_t>(size, least_cell_size, max_cell_size));
}

// Makes the cell the first known one of its range, and returns the number of its list, or else
// the number of lists.
std::size_t take_known(Cell& cell, const KnownCells& known, const Revision& revision) {
  for (std::size_t list = 0; list < known.size(); ++list) {
    const auto found = std::ranges::lower_bound(known.at(list), cell.offset, {}, &Cell::offset);
    if (found != known.at(list).end() && found->offset == cell.offset &&
        found->length == cell.length && found->print != no_print && revision.may_name(*found)) {
      cell = *found;
      return list;
    }
  }
  return known.size();
}

// Whether the second reading found all that the first did, in a file that has only been appended to
// or has had its status changed. One that is written over may have changed and changed back.
bool confirms(const IndexEntry& second, const IndexEntry& first) {
  const auto is_same = [](const Cell& one, const Cell& other) {
    return one.offset == other.offset && one.length == other.length && one.print == other.print &&
           one.print != no_print;
  };
  const auto beyond = std::ranges::lower_bound(second.cells, first.size, {}, &Cell::offset);
  return second.inode == first.inode &&
         (second.size > first.size ||
          (second.size == first.size &&
           nanoseconds_of(second.modified) == nanoseconds_of(first.modified))) &&
         std::equal(first.cells.begin(), first.cells.end(), second.cells.begin(), beyond, is_same);
}

}  // namespace

void wait_until_settled(const FileStamp& stamp, const Caller& caller) {
  const double tick = stamp.changed_nanoseconds % 1'000'000'000 == 0 ? 1.02 : 0.02;
  const double left =
      1e-9 * static_cast<double>(stamp.changed_nanoseconds) + tick - seconds_on(CLOCK_REALTIME);
  if (left > 0 && left <= tick) {
    caller.wait_until([end = wall_seconds() + left] { return wall_seconds() >= end; });
  }
}

Intake::Intake(Tree& tree, Revision& revision, bool stores)
    : tree_(tree), revision_(revision), stores_(stores) {
  describe_those_that_no_task_may_open();
  discount_holes();
}

void Intake::describe_those_that_no_task_may_open() {
  Courier::Numbers changes;
  for (std::uint32_t change = 0; change < revision_.to_read.size(); ++change) {
    const IndexEntry& entry = entry_of(change);
    const Revision::Change& about = revision_.to_read[change];
    // Its holes would also upset the plan.
    const bool may_be_mostly_holes = about.looks_sparse && entry.size > mebibyte;
    if (about.sight == Revision::Sight::unopened &&
        (entry.size == 0 || !entry.cells.empty() || !stores_ || may_be_mostly_holes)) {
      changes.push_back(change);
    }
  }
  tree_.courier().for_each(
      changes,
      [&](std::uint32_t change) { return Errand{Errand::Kind::describe, entry_of(change).path}; },
      [&](std::uint32_t change, Sighting& found) {
        const bool is_plain = is_steady(change, found) && !found.is(Sighting::irregular);
        revision_.to_read[change].sight =
            is_plain ? Revision::Sight::described : Revision::Sight::needs_a_look;
        if (is_plain) {
          tree_.complete(entry_of(change), std::move(found.attributes));
        }
      });
}

void Intake::discount_holes() {
  for (const Revision::Change& change : revision_.to_read) {
    if (const IndexEntry& entry = revision_.index.entries[change.entry];
        change.looks_sparse && change.sight == Revision::Sight::needs_a_look) {
      tree_.caller().pulse();
      std::uint64_t holes = entry.size;
      for (const Range& range :
           or_nothing([&] { return data_in(tree_.open(entry.path, O_RDONLY), entry.size); })) {
        holes -= range.length;
      }
      revision_.bytes_to_read -= std::min(revision_.bytes_to_read, holes);
    }
  }
  // Their exact number is known only at the end.
  if (revision_.bytes_to_read / max_cell_size > max_cells) {
    throw too_many_cells();
  }
}

std::optional<Stretch> Intake::next() {
  for (;;) {
    if (!waiting_.empty()) {
      const Stretch stretch = waiting_.front();
      waiting_.pop_front();
      if (const Reading& reading = readings_.at(stretch.change);
          !reading.is_given_up && !reading.has_failed) {
        return stretch;
      }
      count_back(stretch);
    } else if (next_change_ < revision_.to_read.size()) {
      start(next_change_++);
    } else if (!to_repeat_.empty()) {
      const std::size_t change = to_repeat_.front();
      to_repeat_.pop_front();
      start(change);
    } else {
      return std::nullopt;
    }
  }
}

void Intake::start(std::size_t change) {
  tree_.caller().pulse();
  Reading& reading = readings_[change];
  IndexEntry& entry = entry_of(change);
  const bool is_first = !reading.is_unlooked && reading.attempts == 0;
  if (std::exchange(reading.was_opened, false) && !reading.has_failed) {
    reading.before = std::make_unique<IndexEntry>(entry);
    reading.before_counts = !reading.is_unlooked;
  }
  reading.has_moved = reading.has_failed = false;
  const FileStamp scanned = entry.stamp();
  const std::uint64_t inode = entry.inode;
  std::vector<Cell> recorded = std::exchange(entry.cells, {});
  std::vector<Range> data;
  reading.is_unlooked =
      is_first && revision_.to_read[change].sight != Revision::Sight::needs_a_look;
  reading.attempts += reading.is_unlooked ? 0 : 1;
  try {
    data = reading.is_unlooked ? std::vector<Range>{{0, entry.size}} : look_at(entry, reading);
    reading.was_opened = true;
    reading.is_recent = has_changed_lately(entry);
  } catch (const Error& error) {
    note_failure(change, error.cause_phrase(), error.code());
  }
  if (entry.link != 0 && entry.inode != inode) {
    revision_.part_from_links(revision_.to_read[change]);
  }
  if (!is_first || entry.stamp() != scanned) {
    recorded.clear();
  }
  cut(change, data, std::move(recorded));
  if (reading.cells_out == 0) {
    conclude(change);
  }
}

// Returns all but its holes.
std::vector<Range> Intake::look_at(IndexEntry& entry, Reading& reading) {
  const File file = tree_.open(entry.path, O_RDONLY);
  const struct stat status = file.fresh_status();
  if (!S_ISREG(status.st_mode)) {
    throw Error(Failure::io, file.name() + " is no longer a regular file");
  }
  entry.take_status(status);
  if (has_bytes_beyond(file, entry.size)) {
    if (file.stamp() == entry.stamp()) {
      throw Error(Failure::io,
                  {"{} has more than the {} bytes that it claims, so only {} can read it",
                   file.name(), std::to_string(entry.size), Subcommand{"encrypt"}});
    }
    reading.has_moved = true;
  }
  tree_.complete(entry, attributes_of(file));
  std::vector<Range> ranges = data_in(file, entry.size);
  // Nothing reads a hole, so only this shows that it was one.
  if (entry.size != 0 && (ranges.size() != 1 || ranges[0].length != entry.size)) {
    wait_until_settled(entry.stamp(), tree_.caller());
    ranges = data_in(file, entry.size);
    reading.has_moved = reading.has_moved || file.stamp() != entry.stamp();
  }
  return ranges;
}

// Gives the entry its cells, each as what it may still be, and queues those that are not recorded.
void Intake::cut(std::size_t change, const std::vector<Range>& data, std::vector<Cell> recorded) {
  const Revision::Change& about = revision_.to_read[change];
  Reading& reading = readings_.at(change);
  IndexEntry& entry = entry_of(change);
  const auto cells_in = [](const std::unique_ptr<IndexEntry>& file) {
    return file ? std::span<const Cell>(file->cells) : std::span<const Cell>();
  };
  const KnownCells known{recorded, cells_in(reading.before), about.likely, cells_in(about.earlier)};
  const std::uint64_t cell_size = cell_size_for(entry.size, known);
  // A file that has grown is also cut where it ended, so that all that was read can be compared.
  const std::uint64_t old_end = reading.before ? reading.before->size : 0;
  const auto next_old_cut = [&](std::uint64_t at) {
    const auto old = std::ranges::upper_bound(known[1], at, {}, &Cell::end);
    return std::min(old == known[1].end() ? UINT64_MAX : old->end(),
                    at < old_end ? old_end : UINT64_MAX);
  };
  // Returns whether it is to be read.
  const auto add = [&](Cell cell) {
    const std::size_t list = take_known(cell, known, revision_);
    entry.cells.push_back(cell);
    return list != 0 && (stores_ || list != known.size());
  };
  bool extends = false;
  for (const Range& range : data) {
    for (std::uint64_t at = range.offset; at < range.end(); at = entry.cells.back().end()) {
      const std::uint64_t end =
          std::min({range.end(), (at / cell_size + 1) * cell_size, next_old_cut(at)});
      const bool is_read = add({at, static_cast<std::uint32_t>(end - at)});
      if (is_read && !extends) {
        waiting_.push_back({change, entry.cells.size() - 1, 0});
      }
      if (is_read) {
        ++waiting_.back().count;
        ++reading.cells_out;
      }
      extends = is_read;
    }
  }
  entry.cells.shrink_to_fit();
}

std::span<const Cell> Intake::cells_of(const Stretch& stretch) const {
  return std::span(entry_of(stretch.change).cells).subspan(stretch.first, stretch.count);
}

Part Intake::part_for(const Stretch& stretch) const {
  const IndexEntry& entry = entry_of(stretch.change);
  const std::span<const Cell> cells = cells_of(stretch);
  const Revision::Change& change = revision_.to_read[stretch.change];
  const bool is_unopened =
      readings_.at(stretch.change).is_unlooked && change.sight == Revision::Sight::unopened;
  return {.path = std::string(tree_.real(entry.path)),
          .cells = {cells.begin(), cells.end()},
          .stamp = entry.stamp(),
          .inode = change.has_lasting_inode ? entry.inode : 0,
          .is_unopened = is_unopened};
}

bool Intake::is_steady(std::size_t change, const Sighting& found) const {
  const IndexEntry& entry = entry_of(change);
  return !found.problem && S_ISREG(found.status.st_mode) &&
         stamp_of(found.status) == entry.stamp() &&
         (!revision_.to_read[change].has_lasting_inode || found.status.st_ino == entry.inode);
}

IndexEntry Intake::take(const Stretch& stretch, std::span<const CellResult> results, Place& place) {
  Reading& reading = readings_.at(stretch.change);
  IndexEntry& entry = entry_of(stretch.change);
  IndexEntry recorded{entry.path, entry.mode, entry.owner,    entry.group,
                      0,          entry.size, entry.modified, entry.changed_nanoseconds,
                      entry.inode};
  for (std::size_t at = 0; at < stretch.count; ++at) {
    const CellResult& result = results[at];
    Cell& cell = entry.cells[stretch.first + at];
    reading.has_moved = reading.has_moved || result.source >= CellResult::Source::moved;
    if (result.source == CellResult::Source::unread) {
      cell = {cell.offset, cell.length};
    } else if (result.print != cell.print) {
      cell = {cell.offset, cell.length,  result.stored_length,
              place.pack,  place.offset, result.print};
      place.offset += cell.stored_length;
      recorded.cells.push_back(cell);
    }
  }
  if (reading.has_moved || reading.is_recent || reading.is_given_up) {
    recorded.unsettle();
  }
  count_back(stretch);
  return recorded;
}

void Intake::count_back(const Stretch& stretch) {
  std::size_t& cells_out = readings_.at(stretch.change).cells_out;
  cells_out -= stretch.count;
  if (cells_out == 0) {
    conclude(stretch.change);
  }
}

void Intake::take_sighting(const Stretch& stretch, const Sighting& found) {
  if (found.problem) {
    note_failure(stretch.change, found.problem->cause_phrase(), found.problem->code());
  } else if (stretch.first == 0) {
    tree_.complete(entry_of(stretch.change), found.attributes);
  }
}

void Intake::note_failure(std::size_t change, const Phrase& cause, ErrorCode code) {
  const std::string& path = entry_of(change).path;
  Reading& reading = readings_.at(change);
  if (reading.is_given_up) {
    return;
  }
  if (reading.is_unlooked && stores_) {
    reading.has_moved = reading.has_failed = true;
    return;
  }
  if (code == ErrorCode::no_such_file && !tree_.lacks(path)) {
    // Another has taken its place, or else the source as a whole has gone.
    reading.has_moved = true;
    if (reading.attempts < most_attempts) {
      return;
    }
  }
  reading.is_given_up = true;
  if (code == ErrorCode::no_such_file && tree_.lone_name().empty() && tree_.lacks(path) &&
      !has_lost_its_disk(path)) {
    revision_.note_vanished(revision_.to_read[change]);
  } else {
    tree_.failures().add(path, cause);
  }
}

bool Intake::has_lost_its_disk(std::string_view path) {
  while (!(path = split_last_name(path).first).empty()) {
    const std::optional<std::size_t> above = revision_.index.number_of(path);
    if (above && revision_.index.entries[*above].more().is_mount_point &&
        !or_nothing([&] { return is_mount_point(tree_.open(path, O_PATH)); })) {
      return true;
    }
  }
  return false;
}

void Intake::conclude(std::size_t change) {
  Reading& reading = readings_.at(change);
  IndexEntry& entry = entry_of(change);

  const bool is_confirmed = reading.has_moved && reading.was_opened && reading.before_counts &&
                            confirms(entry, *reading.before);
  // A run that stores nothing has seen enough.
  if (!reading.is_given_up && reading.has_moved && !is_confirmed && stores_) {
    if (reading.attempts < most_attempts) {
      to_repeat_.push_back(change);
      return;
    }
    note_failure(change, changed_while_read(tree_.name_of(entry.path)).what(), ErrorCode::other);
  }
  if (!reading.is_given_up) {
    if (is_confirmed) {
      reading.before->link = entry.link;
      entry = std::move(*reading.before);
    }
    if (reading.has_moved || reading.is_recent) {
      entry.unsettle();
    }
    revision_.note_stored(revision_.to_read[change]);
  }
  ++files_done_;
  readings_.erase(change);
}

}  // namespace counterchain
