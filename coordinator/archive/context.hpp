#pragma once

#include <filesystem>

#include "coordinator/job/job.hpp"

namespace counterchain {

// What the work on an archive has from the engine that runs it.
struct ArchiveContext {
  Caller caller;
  // This host's mount of the workers' directory, if there is one.
  std::filesystem::path shared;
  // They run as this user.
  bool workers_are_own;
  // Starts the nodes, for so many bytes and files.
  std::function<Nodes(const std::string& title, std::uint64_t bytes, std::uint64_t files)> start;
  std::function<void(std::uint64_t files)> count_files;
  // The same nodes, for errands.
  std::function<Nodes()> nodes{};
  // For this host's own calls.
  std::shared_ptr<Crew> crew = std::make_shared<Crew>();

  // Throws if workers are to open it, and could not.
  void require_shared(const std::filesystem::path& path) const;
  // That of the workers, by which they may write what is made for them. Our own need none.
  std::optional<gid_t> shared_group() const;
  // Through a directory that this run has made, whatever the umask.
  void let_workers_pass(const std::filesystem::path& directory) const;
};

}  // namespace counterchain
