#pragma once

#include <array>
#include <filesystem>
#include <functional>

#include "coordinator/archive/index.hpp"

namespace counterchain {

// The files in an archive's directory. The copy of a pair is written first.

using CopyNames = std::array<const char*, 2>;
inline constexpr CopyNames key_names{"key.copy", "key"};
inline constexpr CopyNames index_names{"index.copy", "index"};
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
// Throws unless it is a committed archive.
void require_committed(const std::filesystem::path& archive);

// False if that cannot be told.
bool is_there(const std::filesystem::path& path);
// At most so many.
Bytes first_bytes_of(const std::filesystem::path& file, std::size_t size);
// Without "." and "..", in no order. Returns false on an error. Safe in a signal handler.
bool for_each_name(int directory, const std::function<void(const char*)>& visit);
std::vector<std::string> names_in(const File& directory);
// None if it is missing.
std::vector<std::string> names_in(const std::filesystem::path& directory);
// Returns false if it was there already.
bool make_directory(const std::filesystem::path& path, mode_t mode = 0777);
// Absolute, and without symbolic links.
std::filesystem::path real_path_of(const std::filesystem::path& path);
// The directory that is there, or the one that would be made.
bool lies_within(const std::filesystem::path& path, const std::filesystem::path& directory);

// If it is there.
void remove_file(const std::filesystem::path& path);
// These remove no name that a run could not have made.
void remove_temporary_files(const std::filesystem::path& archive);
// With its record in the journal.
void remove_pack(const std::filesystem::path& archive, const std::string& name);
// And the whole journal.
void remove_other_packs(const std::filesystem::path& archive, const std::vector<StoredPack>& kept);

}  // namespace counterchain
