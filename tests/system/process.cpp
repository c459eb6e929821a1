#include "tests/system/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <iterator>

#include "common/base/clock.hpp"

namespace counterchain::test {
namespace {

File capture() {
  File file(memfd_create("capture", MFD_CLOEXEC), "captured output");
  fcntl(file.descriptor(), F_SETFL, O_APPEND);
  return file;
}

std::string content_of(const File& file) {
  Bytes bytes(file.stamp().size);
  file.read(bytes, 0);
  return std::string(text_of(bytes));
}

}  // namespace

Process::Process(const std::string& command, const std::string& directory)
    : out_(capture()), err_(capture()) {
  const std::string script = fmt::format(
      "export PATH='{0}':$PATH HOME='{1}' TMPDIR='{1}'; unset XDG_CONFIG_HOME XDG_STATE_HOME\n"
      "umask 022; set -o pipefail; cd\n"
      "on() {{ ODD=$1 LD_PRELOAD='{3}' ASAN_OPTIONS=${{ASAN_OPTIONS:-}}:verify_asan_link_order=0 "
      "\"${{@:2}}\"; }}\n{2}",
      PROGRAM_DIR, directory, command, ODD_STORAGE);
  Pipe pipe = make_pipe("stdin");
  input_ = std::move(pipe.writing);
  std::signal(SIGPIPE, SIG_IGN);
  id_ = fork();
  if (id_ < 0) {
    throw_system_error("cannot start bash");
  }
  if (id_ == 0) {
    setsid();
    // Whatever runs the tests may have ignored some.
    for (int signal = 1; signal < NSIG; ++signal) {
      std::signal(signal, SIG_DFL);
    }
    dup2(pipe.reading.descriptor(), STDIN_FILENO);
    dup2(out_.descriptor(), STDOUT_FILENO);
    dup2(err_.descriptor(), STDERR_FILENO);
    // It may have left descriptors open too, which would count against a test's limit.
    closefrom(STDERR_FILENO + 1);
    execl("/bin/bash", "bash", "-c", script.c_str(), nullptr);
    _exit(127);
  }
}

Process::~Process() {
  if (waitpid(id_, nullptr, WNOHANG) == 0) {
    kill(-id_, SIGKILL);
    kill(id_, SIGKILL);
    waitpid(id_, nullptr, 0);
  }
}

void Process::signal(int number) const { kill(id_, number); }

bool Process::group_is_alive() const { return kill(-id_, 0) == 0; }

std::vector<pid_t> Process::children() const {
  std::ifstream list(fmt::format("/proc/{0}/task/{0}/children", id_));
  return {std::istream_iterator<pid_t>(list), {}};
}

std::string Process::out() const { return content_of(out_); }
std::string Process::err() const { return content_of(err_); }

Outcome Process::wait() {
  input_ = {};
  int status = 0;
  rusage usage{};
  wait4(id_, &status, 0, &usage);
  const bool signalled = WIFSIGNALED(status);
  return {signalled ? 128 + WTERMSIG(status) : WEXITSTATUS(status), signalled, out(), err(),
          usage.ru_maxrss * kibibyte};
}

bool eventually(const std::function<bool()>& condition) {
  for (const double limit = wall_seconds() + 60; wall_seconds() < limit; usleep(2000)) {
    if (condition()) {
      return true;
    }
  }
  return false;
}

}  // namespace counterchain::test
