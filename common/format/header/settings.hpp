#pragma once

#include <filesystem>

#include "common/format/header/header.hpp"
#include "common/format/header/history.hpp"

// Those of the engine's settings that the archive acts on. Fields are named after the flags.
namespace counterchain {

struct Sealing {
  SchemeNames scheme{};
  std::uint64_t segment_size = default_segment_size;
  bool allow_weak = false;
};

struct Archiving {
  // Of the packs that this run makes.
  Sealing sealing{};
  bool update = false;
  // --delete.
  bool delete_missing = false;
  // Read and store everything again. Without `update`, nothing is kept that has left the source.
  bool force = false;
  std::vector<std::string> exclude{};
  // Let `delete_missing` or `force` drop the files of a disk that is not mounted.
  bool drop_missing_disks = false;
  // Files of patterns, which come before `exclude`.
  std::vector<std::filesystem::path> exclude_from{};
  bool one_file_system = false;
  // zstd's level, or none.
  std::optional<int> compression = 1;
  // As stored. Without it, packs are as large as keeps all nodes busy.
  std::optional<std::uint64_t> pack_size{};
  // What the snapshot calls its host and its source, in place of their own names.
  std::optional<std::string> host_name{};
  std::optional<std::string> source_name{};
  // Write nothing, and tell the differences to that function, or else list them in the report.
  bool dry_run = false;
  std::function<void(const ArchiveChange&)> on_difference{};
};

// Wherever a snapshot is named: its ID or the start of that, "latest", "latest~N", or a date or a
// time, which stands for the last one by then.
inline constexpr std::string_view latest_snapshot = "latest";

struct Extracting {
  // Files and directories. None for all.
  std::vector<std::string> members{};
  // Keep damaged files, with zeros for what is lost, and list them in the report.
  bool salvage = false;
  bool force = false;
  std::string snapshot{latest_snapshot};
};

struct Listing {
  // Files and directories. None for all.
  std::vector<std::string> members{};
  std::string snapshot{latest_snapshot};
};

struct Comparing {
  std::string from;
  // A snapshot, or else a directory, whose content is then read.
  std::string to;
  // What to leave out of a directory, as in Archiving.
  std::vector<std::string> exclude{};
  std::vector<std::filesystem::path> exclude_from{};
  bool one_file_system = false;
};

// Either rules, of which any keeps a snapshot, or one snapshot to drop.
struct Pruning {
  // For each host and source: so many of the newest, and the newest of each of so many local days,
  // weeks and months that have any.
  unsigned keep_last = 0;
  unsigned keep_daily = 0;
  unsigned keep_weekly = 0;
  unsigned keep_monthly = 0;
  std::optional<std::string> snapshot{};
  bool dry_run = false;
};

}  // namespace counterchain
