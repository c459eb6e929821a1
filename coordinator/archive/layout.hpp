#pragma once

#include <array>
#include <set>

#include "coordinator/archive/index.hpp"
#include "coordinator/archive/paths.hpp"

namespace counterchain {

// The files in an archive's directory.

using CopyNames = std::array<const char*, 2>;
inline constexpr CopyNames key_names{"key.copy", "key"};
inline constexpr CopyNames index_names{"index.copy", "index"};
inline constexpr std::array all_copy_names{key_names[0], key_names[1], index_names[0],
                                           index_names[1]};
inline constexpr const char* packs_name = "packs";
inline constexpr const char* journal_name = "journal";
// Of an archive that is still to be committed.
inline constexpr const char* pending_key_name = "journal/key";
inline constexpr const char* lock_name = "lock";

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

// Of the packs or of the records in that folder, but for those that are known.
std::set<std::string> pack_names_in(const fs::path& folder,
                                    const std::vector<StoredPack>& known = {});

// Keeps a second writer from an archive, also on a mount whose locks do not span hosts.
class WriterLock {
 public:
  WriterLock(const fs::path& archive, Cleanups* cleanups);

  // Throws if another writer has taken it.
  void require_held();

 private:
  std::string holder() const;
  void clear_dead_holder() const;

  fs::path path_;
  File directory_;
  std::string own_text_;
  Cleanup release_;
};

}  // namespace counterchain
