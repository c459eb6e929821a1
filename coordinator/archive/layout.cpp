#include "coordinator/archive/layout.hpp"

#include <unistd.h>

#include <algorithm>
#include <set>

#include "coordinator/archive/index_text.hpp"

namespace counterchain {

namespace fs = std::filesystem;

namespace {

bool is_sealed_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) &&
         (access(path.c_str(), R_OK) != 0 || text_of(first_bytes_of(path, 4)) == "\211CCH");
}

bool has_packs(const fs::path& archive) {
  return std::ranges::any_of(names_in(archive / packs_name), [&](const std::string& name) {
    return is_pack_name(name) && is_sealed_file(archive / packs_name / name);
  });
}

}  // namespace

bool is_archive(const fs::path& directory) {
  if (std::error_code ignored; !fs::is_directory(directory, ignored)) {
    return false;
  }
  // One sealed file named `key` may be anyone's.
  int signs = 0;
  for (const char* name : {key_names[0], key_names[1], index_names[0], index_names[1]}) {
    signs += is_sealed_file(directory / name) ? 1 : 0;
  }
  const auto holds_nothing = [&](const std::string& name) {
    return name == lock_name || name == "lost+found" || is_temporary_file_name(name) ||
           ((name == packs_name || name == journal_name) && fs::is_directory(directory / name) &&
            std::ranges::all_of(names_in(directory / name), is_temporary_file_name));
  };
  return signs > 1 || is_sealed_file(directory / pending_key_name) || has_packs(directory) ||
         std::ranges::all_of(names_in(directory), holds_nothing);
}

bool names_an_archive(const fs::path& path) {
  const bool found = is_archive(path);
  if (std::error_code ignored; !found && fs::is_directory(path, ignored)) {
    throw Error(Failure::io, path.string() + " is a directory, but not an archive");
  }
  return found;
}

ArchiveState state_of(const fs::path& archive) {
  for (const char* name : {key_names[1], key_names[0], index_names[1]}) {
    if (is_there(archive / name)) {
      return ArchiveState::committed;
    }
  }
  if (is_there(archive / pending_key_name)) {
    return ArchiveState::unfinished;
  }
  return is_there(archive / index_names[0]) || has_packs(archive) ? ArchiveState::committed
                                                                  : ArchiveState::empty;
}

void require_committed(const fs::path& archive) {
  if (!fs::is_directory(real_path_of(archive))) {
    throw Error(Failure::usage, archive.string() + " is not an archive, which is a directory",
                "`counterchain decrypt` opens a sealed file");
  }
  if (!is_archive(archive)) {
    throw Error(Failure::damaged, archive.string() + " is not an archive: it has no key or index");
  }
  if (names_in(archive).empty()) {
    throw Error(
        Failure::damaged,
        archive.string() + " is empty: it is not mounted, or its archive was never finished");
  }
  if (state_of(archive) != ArchiveState::committed) {
    throw Error(Failure::damaged, "the archive " + archive.string() + " was never finished",
                "run its `counterchain archive` command again");
  }
}

void remove_temporary_files(const fs::path& archive) {
  for (const fs::path& directory : {archive, archive / packs_name, archive / journal_name}) {
    for (const std::string& name : names_in(directory)) {
      if (is_temporary_file_name(name)) {
        // It may be a directory that `extract` is filling.
        unlink((directory / name).c_str());
      }
    }
  }
}

void remove_pack(const fs::path& archive, const std::string& name) {
  remove_file(archive / packs_name / name);
  remove_file(archive / journal_name / name);
}

void remove_other_packs(const fs::path& archive, const std::vector<StoredPack>& kept) {
  std::set<std::string_view> wanted;
  for (const StoredPack& pack : kept) {
    wanted.insert(pack.name);
  }
  for (const char* folder : {packs_name, journal_name}) {
    for (const std::string& name : names_in(archive / folder)) {
      if (is_pack_name(name) && !wanted.contains(name)) {
        remove_file(archive / folder / name);
      }
    }
    wanted.clear();
  }
  // Last, since it has the same command come back for the rest.
  remove_file(archive / pending_key_name);
  rmdir((archive / journal_name).c_str());
}

}  // namespace counterchain
