#pragma once

#include <sys/types.h>
#include <unistd.h>

#include <optional>
#include <string>
#include <vector>

#include "common/base/cleanup.hpp"

namespace counterchain {

struct ChildSettings {
  int input = STDIN_FILENO;
  int output = STDOUT_FILENO;
  int errors = STDERR_FILENO;
  // Empty for this program's own.
  std::string directory{};
  // It then has no terminal to ask on, and gets no signal from ours.
  bool own_session = false;
};

// Looks for the program on the PATH. If it cannot be started, errno says why.
std::optional<pid_t> start_child(std::vector<std::string> words, const ChildSettings& settings);

// The status as waitpid() gives it, so zero for success.
int wait_for_child(pid_t child);

// Does not reap it. True also if something else in the process has.
bool has_exited(pid_t child);

// Kills and reaps.
Cleanup end_child_later(Cleanups* list, pid_t child);

// Runs a test that may crash or hang in a fork of this process, where it may take no lock but
// glibc's. Returns its words, or else how it ended, such as "it crashed with SIGSEGV".
std::string run_in_a_copy(const std::function<std::string()>& test);

}  // namespace counterchain
