#pragma once

#include <deque>
#include <memory>
#include <optional>

#include "common/base/attributes.hpp"
#include "common/base/hash.hpp"
#include "common/format/header/history.hpp"
#include "common/format/pack/cell.hpp"
#include "coordinator/archive/run_id.hpp"

namespace counterchain {

inline constexpr std::uint64_t max_entries = 10'000'000;
inline constexpr std::uint64_t max_cells = 100'000'000;
inline constexpr std::size_t max_path_size = 32 * kibibyte;

struct StoredPack {
  std::string name;
  // Whose key opens it.
  RunId run{};
  // Of its cells, and of its file.
  std::uint64_t size = 0;
  std::uint64_t stored_size = 0;
  // Its header's, which no other sealed file has.
  Digest mac{};

  bool operator==(const StoredPack&) const = default;
};

struct Range {
  std::uint64_t offset = 0;
  std::uint64_t length = 0;

  std::uint64_t end() const { return offset + length; }
};

// What most entries lack.
struct Extras {
  std::string target{};
  Attributes attributes{};
  // A disk was mounted on this directory.
  bool is_mount_point = false;

  bool operator==(const Extras&) const = default;
};

inline const Extras no_extras;

// A file, a directory or a symbolic link.
struct IndexEntry {
  // Empty for the root.
  std::string path;
  // With its type.
  mode_t mode = 0;
  uid_t owner = 0;
  gid_t group = 0;
  // Shared by the hard links of one file. Zero for none.
  std::uint32_t link = 0;
  std::uint64_t size = 0;
  timespec modified{};
  std::int64_t changed_nanoseconds = 0;
  // Zero if it is not known.
  std::uint64_t inode = 0;
  // In order. What lies between them is a hole.
  std::vector<Cell> cells{};
  std::shared_ptr<const Extras> extras{};

  void take_status(const struct stat& status);
  FileStamp stamp() const { return {size, nanoseconds_of(modified), changed_nanoseconds}; }
  bool has_status_of(const IndexEntry& other) const;
  // Its extras, which are empty if it has none.
  const Extras& more() const { return extras ? *extras : no_extras; }
  // So that it passes for no file, and the next run reads what is there.
  void unsettle() { changed_nanoseconds = -1; }
  // "file", "directory" or "symlink".
  std::string_view type() const;
  // Where all files have one label or ACL, they share it.
  void set_extras(Extras own, std::shared_ptr<const Extras>& latest);
};

// What a snapshot says before its entries.
struct IndexHead {
  RunId id{};
  timespec time{};
  std::string host{};
  std::string source{};
  // The first of the snapshots that it goes on from.
  RunId lineage{};
  std::uint64_t files = 0;
  std::uint64_t bytes = 0;
  std::uint64_t bytes_stored = 0;
  std::uint64_t files_failed = 0;
  // Empty if no cell has a fingerprint.
  Secret print_keys{};
  std::vector<StoredPack> packs{};

  void count(const IndexEntry& entry);
};

struct Index : IndexHead {
  // In the order of comes_before().
  std::deque<IndexEntry> entries{};

  std::optional<std::size_t> number_of(std::string_view path) const;
  // The number after that entry and all that lies in it.
  std::size_t end_of(std::size_t number) const;
  // By a path as a user writes it, or as `list` shows it. Throws if there is none.
  std::size_t find(std::string_view member) const;
  // The numbers of those members and of all that lies in them, in order and each once. With no
  // member, all.
  std::vector<Range> ranges_of(const std::vector<std::string>& members) const;
  // For each entry: whether it is among those.
  std::vector<bool> within(const std::vector<std::string>& members) const;
  void forget_unused_packs();
};

// Depth first, and by bytes within a directory.
bool comes_before(std::string_view a, std::string_view b);

// Without empty names and dots.
std::string normal_path(std::string_view path);

}  // namespace counterchain
