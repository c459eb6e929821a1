#pragma once

#include <algorithm>
#include <array>

#include "coordinator/archive/index.hpp"
#include "coordinator/archive/paths.hpp"

namespace counterchain {

// The files in an archive's directory.

inline constexpr const char* keys_name = "keys";
inline constexpr const char* packs_name = "packs";
inline constexpr const char* snapshots_name = "snapshots";
// The journal. It is there from before a run's key until after its snapshot.
inline constexpr const char* unfinished_name = "unfinished";
inline constexpr std::array folder_names{keys_name, packs_name, snapshots_name, unfinished_name};
// It is there while the snapshots' twins name new packs, and some of their other copies do not.
inline constexpr const char* rewritten_name = "rewritten";
inline constexpr const char* lock_name = "lock";

using CopyNames = std::array<const char*, 2>;
inline constexpr CopyNames format_one_keys{"key", "key.copy"};
inline constexpr CopyNames format_one_indexes{"index", "index.copy"};
inline constexpr const char* format_one_journal = "journal";

// Whether its files are those of a committed archive of format 1, whatever else is there.
bool has_format_one_files(const fs::path& archive);

// Key files and snapshots are stored twice.
fs::path twin_of(const fs::path& file);

struct KeyFileName {
  RunId id;
  // It is from a rekey, and holds the keys of earlier runs. Any other holds only its own run's.
  bool is_bundle = false;

  fs::path path_in(const fs::path& archive) const;
  auto operator<=>(const KeyFileName&) const = default;
};

inline fs::path snapshot_path(const fs::path& archive, RunId id) {
  return archive / snapshots_name / id.text();
}

// What a folder has of such files, by either copy, the oldest first.
template <typename Name>
struct Stored {
  std::vector<Name> all;
  // Those that lack a twin.
  std::vector<Name> single;

  bool has(const Name& name) const { return std::ranges::binary_search(all, name); }
};

Stored<KeyFileName> key_files_in(const fs::path& archive);
Stored<RunId> snapshots_in(const fs::path& archive);

// Also one that was never finished, down to an empty directory.
bool is_archive(const fs::path& directory);
// For a path that may also be a sealed file. Throws for any other directory.
bool names_an_archive(const fs::path& path);

enum class ArchiveState {
  empty,
  unfinished,
  // Or damaged since.
  committed,
};

ArchiveState state_of(const fs::path& archive);
// Returns it, and throws unless it is a committed archive.
fs::path require_committed(const fs::path& archive);
// Throws if that path is the archive, or lies in it.
void require_outside(const fs::path& path, const fs::path& archive);

std::vector<std::string> pack_names_in(const fs::path& folder);
// But for a lease's signs.
std::vector<fs::path> temporary_files_in(const fs::path& folder);

}  // namespace counterchain
