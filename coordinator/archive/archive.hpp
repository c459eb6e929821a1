#pragma once

#include "coordinator/archive/unpacking.hpp"
#include "coordinator/io/output.hpp"

namespace counterchain {

// Whole operations on an archive.

// An archive's committed state.
struct OpenArchive {
  OpenArchive(const fs::path& path, const Access& access, const Caller& caller,
              Store::Use use = Store::Use::reading)
      : store(require_committed(path), use, caller), index(store.open(access)) {}

  Store store;
  Index index;
};

ArchiveOutcome write_archive(const fs::path& source, const fs::path& archive,
                             const Archiving& archiving, const Access& access,
                             const ArchiveContext& context);

ArchiveOutcome verify_archive(const fs::path& archive, const Access& access,
                              const ArchiveContext& context);

// No file gets its name until all are whole and on disk. The protected ones are never replaced.
ArchiveOutcome extract_archive(const fs::path& archive, const fs::path& directory,
                               const Extracting& extracting, const Access& access,
                               std::vector<ProtectedFile> protected_files,
                               const ArchiveContext& context);

// One file of an archive, which any thread may read at any offset. Damage is thrown.
std::unique_ptr<Input> open_member(const OpenArchive& archive, std::string_view member);

}  // namespace counterchain
