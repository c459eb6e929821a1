#include "coordinator/analysis/audit/confined.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>

#include "common/base/file.hpp"

namespace counterchain::audit {
namespace {

// Before the child's answer: its size, and whether it is the work's output.
using Preamble = std::array<std::uint8_t, 9>;

// Generous to a busy machine, yet it ends a child that hangs without running.
constexpr unsigned seconds_per_cpu_second = 10;

// The parent reports a crash. A sanitizer's own report is slow, and needs memory that may be gone.
void die_on_writing_errors() {
  std::signal(SIGPIPE, SIG_DFL);
  dup2(make_pipe("stderr").writing.descriptor(), STDERR_FILENO);
}

std::size_t mapped_memory() {
  Bytes text(32);
  text.resize(File::open("/proc/self/statm", O_RDONLY).read(text));
  return std::stoull(std::string(text_of(text))) * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

void lower_limit(decltype(RLIMIT_AS) resource, rlim_t most) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = limit.rlim_max = std::min(limit.rlim_cur, most);
  if (setrlimit(resource, &limit) != 0) {
    throw_system_error("cannot limit a child process");
  }
}

void send_answer(const File& pipe, ByteView answer, bool is_output) {
  Preamble preamble{};
  store_le64(answer.size(), preamble.data());
  preamble.back() = is_output ? 1 : 0;
  pipe.write(preamble);
  pipe.write(answer);
}

// No exception may carry the child back into its parent's code.
[[noreturn]] void be_child(const File& pipe, const Allowance& allowance,
                           const std::function<Bytes()>& work) noexcept {
  try {
    die_on_writing_errors();
    lower_limit(RLIMIT_CORE, 0);
    lower_limit(RLIMIT_CPU, allowance.cpu_seconds);
    std::signal(SIGALRM, SIG_DFL);
    alarm(seconds_per_cpu_second * allowance.cpu_seconds);
    // Relative, since a sanitizer has mapped terabytes by now.
    lower_limit(RLIMIT_AS, mapped_memory() + allowance.memory);
    send_answer(pipe, work(), true);
  } catch (const std::exception& error) {
    send_answer(pipe, bytes_of(error.what()), false);
  }
  _exit(0);
}

class Reaper {
 public:
  explicit Reaper(pid_t child) : child_(child) {}
  Reaper(const Reaper&) = delete;
  Reaper& operator=(const Reaper&) = delete;
  ~Reaper() {
    if (waitpid(child_, nullptr, WNOHANG) == 0) {
      kill(child_, SIGKILL);
      while (waitpid(child_, nullptr, 0) < 0 && errno == EINTR) {
      }
    }
  }

 private:
  pid_t child_;
};

}  // namespace

Confined run_confined(const Allowance& allowance, const std::function<Bytes()>& work) {
  auto [reading, writing] = make_pipe("the pipe from a child process");
  const pid_t child = fork();
  if (child < 0) {
    throw_system_error("cannot start a child process");
  }
  if (child == 0) {
    close(reading.descriptor());
    be_child(writing, allowance, work);
  }
  const Reaper reaper(child);
  writing.close();

  Preamble preamble{};
  if (reading.read(preamble) == preamble.size()) {
    Bytes answer(std::min<std::size_t>(load_le64(preamble.data()), allowance.memory));
    if (reading.read(answer) == answer.size()) {
      return preamble.back() == 1 ? Confined{.output = std::move(answer)}
                                  : Confined{.problem = std::string(text_of(answer))};
    }
  }
  return {.problem = "reading it crashed or took too long"};
}

}  // namespace counterchain::audit
