#include "common/program/signals.hpp"

#include <fmt/core.h>
#include <pthread.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>

#include "common/base/clock.hpp"

namespace counterchain {
namespace {

constexpr std::uint64_t unknown = UINT64_MAX;

std::atomic<double> started_at;
std::atomic<std::uint64_t> bytes_done = unknown;
std::atomic<std::uint64_t> bytes_in_all = unknown;

// Formats only integers, into a buffer of its own, so that nothing allocates or locks.
void print_progress(int /*signal*/) {
  const int interrupted_errno = errno;
  const double seconds = wall_seconds() - started_at;
  const std::uint64_t done = bytes_done;
  const std::uint64_t total = bytes_in_all;
  std::array<char, 160> line{};
  char* end = fmt::format_to(line.data(), "progress: ");
  if (done != unknown) {
    end = total == unknown ? fmt::format_to(end, "{} bytes, ", done)
                           : fmt::format_to(end, "{} of {} bytes, ", std::min(done, total), total);
    end = fmt::format_to(end, "{} MB/s, ",
                         static_cast<std::uint64_t>(static_cast<double>(done) / seconds / 1e6));
  }
  const auto tenths = static_cast<std::uint64_t>(10 * seconds);
  end = fmt::format_to(end, "{}.{} s so far\n", tenths / 10, tenths % 10);
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, line.data(), end - line.data());
  errno = interrupted_errno;
}

Cleanups cleanups;
pthread_t main_thread;

void clean_up_and_die(int signal) {
  if (pthread_equal(pthread_self(), main_thread) == 0) {
    pthread_kill(main_thread, signal);
    if (signal == SIGABRT) {
      // On return, abort() would end the program before the main thread has cleaned up.
      sleep(1);
    }
    return;
  }
  for (const auto& undo : cleanups) {
    undo();
  }
  take_default_action(signal);
  // The first process of a container cannot die by its own signal.
  _exit(128 + signal);
}

}  // namespace

bool is_ignored(int signal) {
  struct sigaction present{};
  return sigaction(signal, nullptr, &present) == 0 && present.sa_handler == SIG_IGN;
}

void handle_signal(int signal, void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigfillset(&action.sa_mask);
  if (!is_ignored(signal)) {
    sigaction(signal, &action, nullptr);
  }
}

void take_default_action(int signal) {
  std::signal(signal, SIG_DFL);
  sigset_t only_this{};
  sigemptyset(&only_this);
  sigaddset(&only_this, signal);
  pthread_sigmask(SIG_UNBLOCK, &only_this, nullptr);
  std::raise(signal);
}

void clean_up_on_signals() {
  main_thread = pthread_self();
  // Every signal that ends a program, but for the faults after which no code can be trusted.
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGABRT, SIGUSR2, SIGPIPE, SIGALRM, SIGTERM,
                           SIGSTKFLT, SIGXCPU, SIGVTALRM, SIGPROF, SIGIO, SIGPWR}) {
    handle_signal(signal, clean_up_and_die);
  }
  for (int signal = SIGRTMIN; signal <= SIGRTMAX; ++signal) {
    handle_signal(signal, clean_up_and_die);
  }
  // A file-size limit is then a write error like any other.
  std::signal(SIGXFSZ, SIG_IGN);
}

Cleanups* program_cleanups() { return &cleanups; }

void report_progress_on_signal() {
  started_at = wall_seconds();
  handle_signal(SIGUSR1, print_progress);
}

void note_progress(std::uint64_t done, std::optional<std::uint64_t> total) {
  if (bytes_done == unknown) {
    started_at = wall_seconds();
  }
  bytes_in_all = total.value_or(unknown);
  bytes_done = done;
}

}  // namespace counterchain
