#include "common/base/child.hpp"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <cerrno>
#include <climits>
#include <csignal>
#include <cstring>

#include "common/base/file.hpp"

namespace counterchain {

std::optional<pid_t> start_child(std::vector<std::string> words, const ChildSettings& settings) {
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) {
    arguments[i] = words[i].data();
  }
  posix_spawn_file_actions_t actions{};
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, settings.input, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, settings.output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, settings.errors, STDERR_FILENO);
  if (!settings.directory.empty()) {
    posix_spawn_file_actions_addchdir_np(&actions, settings.directory.c_str());
  }
  // The program may hold signals back, or ignore those that a pipeline relies on to end.
  sigset_t usual{};
  sigemptyset(&usual);
  posix_spawnattr_t attributes{};
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &usual);
  sigaddset(&usual, SIGPIPE);
  sigaddset(&usual, SIGXFSZ);
  posix_spawnattr_setsigdefault(&attributes, &usual);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK |
                                            (settings.own_session ? POSIX_SPAWN_SETSID : 0));
  pid_t child = 0;
  const int problem =
      posix_spawnp(&child, arguments[0], &actions, &attributes, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  errno = problem;
  return problem == 0 ? std::optional(child) : std::nullopt;
}

int wait_for_child(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) {
      throw_system_error("cannot wait for a child process");
    }
  }
  return status;
}

bool has_exited(pid_t child) {
  siginfo_t info{};
  return waitid(P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

Cleanup end_child_later(Cleanups* list, pid_t child) {
  return {list, [child] {
            // Where SIGCHLD is ignored, a dead child's number may be another process's by now.
            if (waitpid(child, nullptr, WNOHANG) == 0) {
              kill(child, SIGKILL);
              waitpid(child, nullptr, 0);
            }
          }};
}

std::string run_in_a_copy(const std::function<std::string()>& test) {
  constexpr unsigned seconds = 20;
  Pipe pipe = make_pipe("a test's result");
  pid_t child = 0;
  {
    // The program's handlers would clean up after the original.
    const SignalsHeld held;
    child = fork();
    for (int signal = 1; child == 0 && signal < NSIG; ++signal) {
      std::signal(signal, SIG_DFL);
    }
  }
  if (child < 0) {
    throw_system_error("cannot start a process");
  }
  if (child == 0) {
    sigset_t none{};
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    // A core dump would hold the original's keys.
    prctl(PR_SET_DUMPABLE, 0);
    alarm(seconds);
    [&]() noexcept { pipe.writing.write(bytes_of(test() + '\n')); }();
    _exit(0);
  }
  pipe.writing = {};
  Bytes said(PIPE_BUF);
  said.resize(pipe.reading.read(said));
  pipe.reading = {};
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (!said.empty()) {
    return {said.begin(), said.end() - 1};
  }
  if (!WIFSIGNALED(status)) {
    return "it ended the program";
  }
  if (WTERMSIG(status) == SIGALRM) {
    return fmt::format("it did not return within {} s", seconds);
  }
  const char* name = sigabbrev_np(WTERMSIG(status));
  return fmt::format("it crashed with SIG{}", name == nullptr ? "RT" : name);
}

}  // namespace counterchain
