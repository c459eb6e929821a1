#pragma once

#include "coordinator/archive/packing.hpp"
#include "coordinator/archive/survey.hpp"
#include "coordinator/archive/unpacking.hpp"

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

struct ArchiveRequest {
  std::filesystem::path source;
  SurveyRules rules;
  PackFormat format;
  bool update = false;
  bool force = false;
};

ArchiveOutcome write_archive(const ArchiveRequest& request, const Access& access,
                             const Workplace& workplace);

ArchiveOutcome verify_archive(const std::filesystem::path& archive, const Access& access,
                              const Workplace& workplace);

// An archive's committed state, for reading.
struct OpenArchive {
  OpenArchive(const std::filesystem::path& path, const Access& access, const Caller& caller,
              Store::Use use = Store::Use::reading);

  Store store;
  Index index;
};

}  // namespace counterchain
