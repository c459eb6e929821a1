#pragma once

#include "coordinator/archive/archive.hpp"

namespace counterchain {

struct ExtractRequest {
  std::filesystem::path archive;
  std::filesystem::path directory;
  // None for all.
  std::vector<std::string> members{};
  // Keep damaged files, with holes for what is lost.
  bool salvage = false;
  bool force = false;
  // Even if a public key was enough to make it.
  bool is_trusted = false;
  std::vector<ProtectedFile> protected_files{};
};

// No file gets its name until all are whole and on disk.
ArchiveOutcome extract_archive(const ExtractRequest& request, const Access& access,
                               const Workplace& workplace);

}  // namespace counterchain
