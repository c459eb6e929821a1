#pragma once

#include <map>

#include "coordinator/archive/failures.hpp"
#include "coordinator/archive/index.hpp"

namespace counterchain {

// The index that a run is making. Until it is settled, some of its entries are not whole.
struct Revision {
  // One that has failed stays open.
  enum class Outcome : std::uint8_t { open, stored, vanished };

  // How a file's first reading comes by its attributes.
  enum class Sight : std::uint8_t {
    // Its node finds them.
    unopened,
    described,
    // The coordinator opens it just before, and takes its status anew.
    needs_a_look,
  };

  struct Change {
    std::uint32_t entry;
    // Of a hard link: the entry that it will be a copy of.
    std::uint32_t original = 0;
    Outcome outcome = Outcome::open;
    Sight sight = Sight::needs_a_look;
    bool looks_sparse = false;
    bool has_lasting_inode = false;
    // What had its path, less that. It stays if this fails.
    std::unique_ptr<IndexEntry> earlier{};
    // Cells that it may have before those: from another path, or from a run that was cut off.
    std::vector<Cell> likely{};
  };

  // What tells a file that has only moved.
  struct Identity {
    std::uint64_t inode;
    std::uint64_t size;
    std::int64_t modified;

    explicit Identity(const IndexEntry& file)
        : inode(file.inode), size(file.size), modified(nanoseconds_of(file.modified)) {}
    auto operator<=>(const Identity&) const = default;
  };

  Index index;
  // For each pack that it started with: no new entry may name it.
  std::vector<bool> pack_is_lost{};
  bool drops_missing = false;
  bool drops_failed = false;
  // The cells that one of these starts with need not be read.
  std::deque<Change> to_read{};
  std::deque<Change> links{};
  // The files that have been dropped.
  std::deque<std::pair<Identity, std::vector<Cell>>> departed{};
  std::uint64_t bytes_to_read = 0;
  // Of the source, all but directories.
  std::uint64_t files = 0;
  std::uint64_t files_unchanged = 0;
  // Of the index that it started with.
  std::uint64_t files_removed = 0;
  // It has most of the paths of the index that it started with.
  bool continues = false;
  // For each original, its places in `links`. It is made when it is first needed.
  std::multimap<std::uint32_t, std::size_t> links_by_original{};

  bool may_name(const Cell& cell) const {
    return cell.stored_length != 0 &&
           (cell.pack >= pack_is_lost.size() || !pack_is_lost[cell.pack]);
  }
  // Gives the files to read the cells of those that they may have been.
  void find_moved_files();
  // Its entry is whole.
  void note_stored(Change& change);
  void note_vanished(Change& change);
  // Its path no longer leads to the file that has the other names, so one of those is read too.
  void part_from_links(const Change& change);
  void settle(FileFailures& failures);
};

}  // namespace counterchain
