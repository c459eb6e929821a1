#pragma once

#include "common/format/pack/pack.hpp"
#include "coordinator/archive/revision.hpp"
#include "coordinator/archive/tree.hpp"

namespace counterchain {

// Neighbouring cells of a file that is being read.
struct Stretch {
  // In the revision's files to read.
  std::size_t change;
  std::size_t first;
  std::size_t count;
};

// Takes each changed file from the status that the scan has found to a whole entry. One that has
// moved by the time it has been read is looked at, and read again.
class Intake {
 public:
  // Without `stores`, a cell is read only if it may be one that is there.
  Intake(Tree& tree, Revision& revision, bool stores);

  // Nothing means: not before more results come.
  std::optional<Stretch> next();
  // It comes next again.
  void put_back(const Stretch& stretch) { waiting_.push_front(stretch); }

  std::span<const Cell> cells_of(const Stretch& stretch) const;
  Part part_for(const Stretch& stretch) const;
  // Whether that status is still the one that the file is being read with.
  bool is_steady(std::size_t change, const Sighting& found) const;

  // Where the next stored cell lies.
  struct Place {
    std::uint32_t pack;
    std::uint32_t offset;
  };
  // There is a result for each cell. Returns the file with those that were stored, for the journal.
  IndexEntry take(const Stretch& stretch, std::span<const CellResult> results, Place& place);
  // These come before that.
  void note_moved(const Stretch& stretch) { readings_.at(stretch.change).has_moved = true; }
  // Of a part that was unopened.
  void take_sighting(const Stretch& stretch, const Sighting& found);
  void note_failure(std::size_t change, const Phrase& cause, ErrorCode code);

  std::uint64_t files_done() const { return files_done_; }

 private:
  struct Reading {
    // Of those that began with a look.
    unsigned attempts = 0;
    std::size_t cells_out = 0;
    // This attempt could open it, and so the entry has its cells.
    bool was_opened = false;
    // It goes by the scan, so a failure may only be a change since then.
    bool is_unlooked = false;
    bool has_failed = false;
    bool has_moved = false;
    // It had changed so lately that another change might not show in its stamp.
    bool is_recent = false;
    bool is_given_up = false;
    // What the attempt before this one found.
    std::unique_ptr<IndexEntry> before{};
    // Not if it went by the scan, whose status may be that of other content.
    bool before_counts = false;
  };

  IndexEntry& entry_of(std::size_t change) const {
    return revision_.index.entries[revision_.to_read[change].entry];
  }
  void describe_those_that_no_task_may_open();
  void discount_holes();
  void start(std::size_t change);
  std::vector<Range> look_at(IndexEntry& entry, Reading& reading);
  void cut(std::size_t change, const std::vector<Range>& data, std::vector<Cell> recorded);
  void count_back(const Stretch& stretch);
  void conclude(std::size_t change);
  bool has_lost_its_disk(std::string_view path);

  Tree& tree_;
  Revision& revision_;
  bool stores_;
  std::size_t next_change_ = 0;
  // They come last, which gives them time to come to rest.
  std::deque<std::size_t> to_repeat_;
  std::deque<Stretch> waiting_;
  std::map<std::size_t, Reading> readings_;
  std::uint64_t files_done_ = 0;
};

// A write within the same tick of the file system's clock as the last would leave no trace.
void wait_until_settled(const FileStamp& stamp, const Caller& caller);

}  // namespace counterchain
