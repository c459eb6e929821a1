#pragma once

#include <filesystem>

#include "common/base/caller.hpp"
#include "common/base/file.hpp"

namespace counterchain {

// Keeps a second writer from an archive, also on a mount whose locks do not span hosts.
class WriterLock {
 public:
  WriterLock(const std::filesystem::path& archive, Cleanups* cleanups);

  // Throws if another writer has taken it.
  void require_held();

 private:
  std::string holder() const;
  void clear_dead_holder() const;

  std::filesystem::path path_;
  File directory_;
  std::string own_text_;
  Cleanup release_;
};

}  // namespace counterchain
