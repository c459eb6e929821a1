#pragma once

#include <array>
#include <filesystem>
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
bool is_archive(const std::filesystem::path& directory);
// For a path that may also be a sealed file. Throws for any other directory.
bool names_an_archive(const std::filesystem::path& path);

enum class ArchiveState {
  empty,
  unfinished,
  // Or damaged since.
  committed,
};

ArchiveState state_of(const std::filesystem::path& archive);
// Returns it, and throws unless it is a committed archive.
std::filesystem::path require_committed(const std::filesystem::path& archive);
// Throws if that path is the archive, or lies in it.
void require_outside(const std::filesystem::path& path, const std::filesystem::path& archive);

// Of the packs or of the records in that folder, but for those that are known.
std::set<std::string> pack_names_in(const std::filesystem::path& folder,
                                    const std::vector<StoredPack>& known = {});

}  // namespace counterchain
