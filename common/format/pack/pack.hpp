#pragma once

#include <functional>

#include "common/base/crew.hpp"
#include "common/base/metadata.hpp"
#include "common/format/header/keyed_header.hpp"
#include "common/format/pack/cell.hpp"

namespace counterchain {

// What is done to a sealed segment, or to all of a pack's. The values travel on the wire.
enum class Operation {
  seal,
  open,
  verify,
  // A pack's cells with their fingerprints, and with any sources.
  compare,
};

inline Operation on_segments(Operation operation) {
  return operation == Operation::compare ? Operation::open : operation;
}

// Of a pack's plaintext. Its last cell may run past this.
inline constexpr std::uint64_t max_pack_size = 2048 * mebibyte;
// These bound a task's message.
inline constexpr std::size_t max_cells_in_task = std::size_t{1} << 18;
inline constexpr std::size_t max_source_packs = 512;

// Some cells of one file. Those that are to be sealed have any fingerprint that they had before.
struct Part {
  std::string path;
  std::vector<Cell> cells{};
  // What a source must still have once it has been read.
  FileStamp stamp{};
  // Of a source that is a pack. The cells are then ranges of its plaintext.
  KeyedHeader sealed{};
  // Likewise its inode number, unless this is zero.
  std::uint64_t inode = 0;
  // Nobody has opened that source yet. Its node finds its attributes, and whether it has more bytes
  // than it claims, and reads it only if it has no holes. A failure is then no fault, but a
  // sighting's problem.
  bool is_unopened = false;
  // Of a file that is extracted, if these are all of its cells. The node then creates it, and
  // finishes it. Otherwise it has a temporary name.
  std::shared_ptr<const Metadata> whole{};

  std::uint64_t size() const {
    std::uint64_t total = 0;
    for (const Cell& cell : cells) {
      total += cell.length;
    }
    return total;
  }
};

// What has become of a cell that was to be sealed.
struct CellResult {
  enum class Source : std::uint32_t {
    steady,
    // As far as a worker can tell, whose mount shows less of its stamp or its attributes.
    seems_steady,
    // Its stamp was another after this cell, the last to be read of its part.
    moved,
    // It has become too short or has holes, or the result has a fault for it.
    unread,
  };

  Source source = Source::steady;
  // Zero if it is not in the pack. The others lie there end to end.
  std::uint32_t stored_length = 0;
  CellPrint print{};
};

// How a node reaches a job's files.
struct NodeRoot {
  std::string path;
  // A worker replaces nothing, writes only to temporary names, and syncs what it has written. Its
  // mount may round times.
  bool is_worker = false;
  // Told of the bytes done since the last call, on the task's own thread. It throws to end the
  // task.
  std::function<void(std::uint64_t)> advance{};
  std::shared_ptr<Crew> crew = std::make_shared<Crew>(1);
  // It serves others than the user that it runs as, and so creates nothing.
  bool serves_others = false;
};

// Work on a sealed file of an archive, which one node does alone. The task's key is its file key.
struct Pack {
  Operation operation = Operation::seal;
  // Under the root, as is `tree`. Without one, sealing only takes the fingerprints.
  std::string file{};
  Bytes header{};
  // Of one that is read: what its cells fill of the plaintext, and its file's size.
  std::uint64_t plaintext_size = 0;
  std::uint64_t stored_size = 0;
  // The directory of the parts' paths.
  std::string tree{};
  // Their cells come in the order of the pack. Only the segments that hold them are read.
  std::vector<Part> parts{};
  Secret print_keys{};
  // zstd's level, or zero.
  int compression = 0;
  // Sealing takes no more cells once the pack holds this much.
  std::uint64_t size_wanted = max_pack_size;
  // Every segment is read, whatever the parts.
  bool is_read_whole = false;
  // The files that it is opened into are each synced, even where syncs_as_a_whole().
  bool syncs_each_file = false;
  bool shows_view = false;
  const NodeRoot* root = nullptr;

  std::uint64_t size() const {
    std::uint64_t total = 0;
    for (const Part& part : parts) {
      total += part.size();
    }
    return is_read_whole ? plaintext_size : total;
  }
};

// What went wrong with a range of a task's plaintext, while the rest was done.
struct Fault {
  enum class Kind {
    // A part's file cannot be read. The offset is that part's number.
    source,
    // The segment fails its tag, or the cell does not hold what it should.
    forged,
    unreadable,
    // A write to that file system has failed, which may have been one of these.
    unsynced,
  };

  Kind kind = Kind::source;
  std::uint64_t offset = 0;
  std::uint64_t length = 0;
  std::string cause;
  ErrorCode code = ErrorCode::other;
};

}  // namespace counterchain
