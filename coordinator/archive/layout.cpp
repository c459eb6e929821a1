#include "coordinator/archive/layout.hpp"

#include <unistd.h>

#include <algorithm>

#include <fcntl.h>
#include <cerrno>
#include "coordinator/archive/failures.hpp"
#include "coordinator/archive/index_text.hpp"
#include "coordinator/archive/lease_watch.hpp"

namespace counterchain {

namespace {

bool is_sealed_file(const fs::path& path) {
  const File file(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC), {});
  if (file.descriptor() < 0) {
    // One that cannot be read may be one.
    std::error_code ignored;
    return errno != ENOENT && fs::is_regular_file(path, ignored);
  }
  std::array<char, 4> start{};
  return pread(file.descriptor(), start.data(), start.size(), 0) < 0
             ? S_ISREG(file.status().st_mode)
             : std::string_view(start.data(), start.size()) == "\211CCH";
}

bool has_sealed_file(const fs::path& folder, bool (*is_ours)(std::string_view name)) {
  return has_name_in(folder, [&](std::string_view name) {
    return is_ours(name) && is_sealed_file(folder / name);
  });
}

constexpr std::string_view twin_suffix = ".copy";
constexpr std::string_view bundle_suffix = ".all";

bool take_suffix(std::string_view& name, std::string_view suffix) {
  const bool has_it = name.ends_with(suffix);
  name.remove_suffix(has_it ? suffix.size() : 0);
  return has_it;
}

std::optional<RunId> snapshot_named(std::string_view name) {
  take_suffix(name, twin_suffix);
  return RunId::from_text(name);
}

bool is_snapshot_name(std::string_view name) { return snapshot_named(name).has_value(); }

std::optional<KeyFileName> key_file_named(std::string_view name) {
  take_suffix(name, twin_suffix);
  const bool is_bundle = take_suffix(name, bundle_suffix);
  const std::optional<RunId> id = RunId::from_text(name);
  return id ? std::optional(KeyFileName{*id, is_bundle}) : std::nullopt;
}

template <typename Name>
Stored<Name> stored_in(const fs::path& folder, std::optional<Name> (*named)(std::string_view)) {
  // Each run lists them all, so this makes no strings.
  std::vector<Name> copies;
  has_name_in(folder, [&](std::string_view text) {
    if (const std::optional<Name> name = named(text)) {
      copies.push_back(*name);
    }
    return false;
  });
  std::ranges::sort(copies);
  Stored<Name> stored;
  for (const Name& name : copies) {
    if (!stored.all.empty() && stored.all.back() == name) {
      stored.single.pop_back();
    } else {
      stored.all.push_back(name);
      stored.single.push_back(name);
    }
  }
  return stored;
}

bool holds_runs(const fs::path& archive) {
  const auto is_key = [](std::string_view name) { return key_file_named(name).has_value(); };
  return has_sealed_file(archive / keys_name, is_key) ||
         has_sealed_file(archive / packs_name, is_pack_name) ||
         has_sealed_file(archive / snapshots_name, is_key);
}

fs::path format_one_pending_key(const fs::path& archive) {
  return archive / format_one_journal / format_one_keys[0];
}

}  // namespace

bool has_format_one_files(const fs::path& archive) {
  return is_there(archive / format_one_keys[0]) || is_there(archive / format_one_keys[1]) ||
         is_there(archive / format_one_indexes[0]);
}

fs::path twin_of(const fs::path& file) {
  std::string_view name = file.native();
  return take_suffix(name, twin_suffix) ? std::string(name) : std::string(name).append(twin_suffix);
}

fs::path KeyFileName::path_in(const fs::path& archive) const {
  return archive / keys_name / id.text().append(is_bundle ? bundle_suffix : "");
}

Stored<KeyFileName> key_files_in(const fs::path& archive) {
  return stored_in(archive / keys_name, key_file_named);
}

Stored<RunId> snapshots_in(const fs::path& archive) {
  return stored_in(archive / snapshots_name, snapshot_named);
}

bool is_archive(const fs::path& directory) {
  if (std::error_code ignored; !fs::is_directory(directory, ignored)) {
    return false;
  }
  const auto count_sealed = [&](const CopyNames& names) {
    return std::ranges::count_if(
        names, [&](const char* name) { return is_sealed_file(directory / name); });
  };
  const auto holds_nothing = [&](const std::string& name) {
    return name == lock_name || name == "lost+found" || is_temporary_file_name(name) ||
           ((std::ranges::count(folder_names, name) != 0 || name == format_one_journal) &&
            fs::is_directory(directory / name) &&
            std::ranges::all_of(names_in(directory / name), is_temporary_file_name));
  };
  // One sealed file named `key` may be anyone's.
  return holds_runs(directory) ||
         count_sealed(format_one_keys) + count_sealed(format_one_indexes) > 1 ||
         is_sealed_file(format_one_pending_key(directory)) ||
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
  if (has_name_in(archive / snapshots_name, is_snapshot_name) || has_format_one_files(archive)) {
    return ArchiveState::committed;
  }
  if (is_there(format_one_pending_key(archive))) {
    return ArchiveState::unfinished;
  }
  if (!holds_runs(archive)) {
    return ArchiveState::empty;
  }
  return is_there(archive / unfinished_name) ? ArchiveState::unfinished : ArchiveState::committed;
}

fs::path require_committed(const fs::path& archive) {
  // That settles it in a few calls. The rest tells apart what else it may be.
  if (or_nothing([&] { return has_sealed_file(archive / snapshots_name, is_snapshot_name); })) {
    return archive;
  }
  if (!fs::is_directory(real_path_of(archive))) {
    throw Error(Failure::usage, archive.string() + " is not an archive, which is a directory",
                {"{} opens a sealed file", Subcommand{"decrypt"}});
  }
  if (!is_archive(archive)) {
    throw Error(Failure::damaged,
                archive.string() + " is not an archive: it has no keys or snapshots");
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

std::vector<std::string> pack_names_in(const fs::path& folder) {
  std::vector<std::string> names = names_in(folder);
  std::erase_if(names, std::not_fn(is_pack_name));
  return names;
}

std::vector<fs::path> temporary_files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  has_name_in(folder, [&](std::string_view name) {
    if (is_temporary_file_name(name) && !is_lease_sign(name)) {
      files.push_back(folder / name);
    }
    return false;
  });
  return files;
}

}  // namespace counterchain
