#include "coordinator/archive/context.hpp"

#include <fcntl.h>

#include "coordinator/archive/paths.hpp"
#include "coordinator/io/replacement.hpp"

namespace counterchain {

void ArchiveContext::require_shared(const fs::path& path) const {
  if (!shared.empty() && !lies_within(path, shared)) {
    throw Error(Failure::usage,
                {"with {}, {} must be under {}", Setting{"shared"}, path.string(), shared.string()},
                {"move it there, or leave out {} to stream it", Setting{"shared"}});
  }
}

std::optional<gid_t> ArchiveContext::shared_group() const {
  return workers_are_own ? std::nullopt : std::optional(File::open(shared, O_PATH).status().st_gid);
}

void ArchiveContext::let_workers_pass(const fs::path& directory) const {
  const File made = File::open(directory, O_RDONLY | O_DIRECTORY);
  if (const mode_t mode = made.status().st_mode & ALLPERMS;
      !shared.empty() && !workers_are_own && (mode & S_IXOTH) == 0) {
    open_to_group(made, shared_group(), mode | S_IXGRP);
  }
}

}  // namespace counterchain
