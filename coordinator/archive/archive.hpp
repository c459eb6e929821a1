#pragma once

#include "coordinator/archive/packing.hpp"
#include "coordinator/archive/unpacking.hpp"
#include "coordinator/job/output.hpp"

namespace counterchain {

// Whole operations on an archive.

struct ArchiveOutcome : Unpacked {
  // All but directories.
  std::uint64_t files = 0;
  std::uint64_t files_unchanged = 0;
  std::uint64_t packs = 0;
  // The cause for each path.
  std::map<std::string, std::string> failures{};
};

// An archive's committed state.
struct OpenArchive {
  OpenArchive(const std::filesystem::path& path, const Access& access, const Caller& caller,
              Store::Use use = Store::Use::reading)
      : store(require_committed(path), use, caller), index(store.open(access)) {}

  Store store;
  Index index;
};

ArchiveOutcome write_archive(const std::filesystem::path& source,
                             const std::filesystem::path& archive, const Archiving& archiving,
                             const Access& access, const Workplace& workplace);

ArchiveOutcome verify_archive(const std::filesystem::path& archive, const Access& access,
                              const Workplace& workplace);

// No file gets its name until all are whole and on disk. The protected ones are never replaced.
ArchiveOutcome extract_archive(const std::filesystem::path& archive,
                               const std::filesystem::path& directory, const Extracting& extracting,
                               const Access& access, std::vector<ProtectedFile> protected_files,
                               const Workplace& workplace);

// One file of an archive, which any thread may read at any offset. Damage is thrown.
std::unique_ptr<Input> open_member(const OpenArchive& archive, std::string_view member);

}  // namespace counterchain
