#include "coordinator/archive/layout.hpp"

#include <unistd.h>

#include <algorithm>

#include "coordinator/archive/index_text.hpp"

namespace counterchain {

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
  const auto signs = std::ranges::count_if(
      all_copy_names, [&](const char* name) { return is_sealed_file(directory / name); });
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

fs::path require_committed(const fs::path& archive) {
  if (!fs::is_directory(real_path_of(archive))) {
    throw Error(Failure::usage, archive.string() + " is not an archive, which is a directory",
                {"{} opens a sealed file", Subcommand{"decrypt"}});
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
                {"run its {} command again", Subcommand{"archive"}});
  }
  return archive;
}

void require_outside(const fs::path& path, const fs::path& archive) {
  if (lies_within(path, archive)) {
    throw Error(Failure::usage, path.string() + " is the archive, or lies inside it");
  }
}

std::set<std::string> pack_names_in(const fs::path& folder, const std::vector<StoredPack>& known) {
  std::set<std::string> names;
  std::ranges::copy_if(names_in(folder), std::inserter(names, names.end()), is_pack_name);
  for (const StoredPack& pack : known) {
    names.erase(pack.name);
  }
  return names;
}

}  // namespace counterchain
