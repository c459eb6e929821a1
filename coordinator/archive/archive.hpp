#pragma once

#include "common/format/header/settings.hpp"
#include "coordinator/archive/pack_job.hpp"
#include "coordinator/archive/store.hpp"
#include "coordinator/io/output.hpp"

namespace counterchain {

// Whole operations on an archive.

// One snapshot, with all its entries.
struct OpenArchive {
  OpenArchive(const fs::path& path, std::string_view snapshot, const Access& access,
              const Caller& caller);

  Store store;
  Index index;
};

// Adds a snapshot. `archiving.exclude` has all the patterns.
ArchiveOutcome write_archive(const fs::path& source, const fs::path& archive,
                             const Archiving& archiving, const Access& access,
                             const ArchiveContext& context);

// That snapshot, or else all.
ArchiveOutcome verify_archive(const fs::path& archive, const std::optional<std::string>& snapshot,
                              const Access& access, const ArchiveContext& context);

// No file gets its name until all are whole and on disk. The protected ones are never replaced.
ArchiveOutcome extract_archive(const fs::path& archive, const fs::path& directory,
                               const Extracting& extracting, const Access& access,
                               std::vector<ProtectedFile> protected_files,
                               const ArchiveContext& context);

// The oldest first. Throws only if none can be read.
std::vector<Snapshot> list_snapshots(Store& store);

// Returns what could not be read of a directory. `comparing.exclude` has all the patterns.
ArchiveOutcome diff_archive(const fs::path& archive, const Comparing& comparing,
                            const Access& access, const Caller& caller,
                            const std::function<void(const ArchiveChange&)>& visit);

ArchiveOutcome prune_archive(const fs::path& archive, const Pruning& pruning, const Access& access,
                             const ArchiveContext& context);

// `approve` is shown the old slots before anything is changed, and may throw.
ArchiveOutcome rekey_archive(const fs::path& archive, const Access& access,
                             const Credentials& new_keys,
                             const std::function<void(const std::vector<KeySlot>&)>& approve,
                             const ArchiveContext& context);

}  // namespace counterchain
