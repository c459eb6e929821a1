#pragma once

#include <string>
#include <vector>

namespace counterchain {

// How to start a worker on one other host.
struct Launch {
  std::string name;
  std::vector<std::string> command;
  // Where to reach it, unless the command prints another. Empty for the name that it gives itself.
  std::string host{};
};

// Before a host's name, on a line that the command prints.
inline constexpr std::string_view host_marker = "counterchain-host ";

struct WorkerCommand {
  std::string program;
  // Tried on a host that lacks that one, unless it is empty.
  std::string other_program;
  // Beside those that say how it is reached.
  std::vector<std::string> flags;
  // The job's --timeout.
  double timeout_seconds;
};

// `hosts` is a list of [USER@]HOST[:SSH_PORT] with ranges, and `ssh` a command for /bin/sh.
std::vector<Launch> ssh_launches(std::string_view hosts, const std::string& ssh,
                                 const WorkerCommand& worker);
// One for each node of the allocation that this process runs in.
std::vector<Launch> slurm_launches(const WorkerCommand& worker);

}  // namespace counterchain
