#include "common/program/cleanup.hpp"

#include <pthread.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include <csignal>
#include <list>
#include <utility>

#include "common/program/signals.hpp"

namespace counterchain {

struct Cleanup::Action {
  std::string path{};
  pid_t child = 0;
  int terminal = -1;
  termios settings{};

  // Safe in a signal handler.
  void run() const {
    if (!path.empty() && unlink(path.c_str()) != 0) {
      rmdir(path.c_str());
    }
    if (child > 0) {
      kill(child, SIGKILL);
      waitpid(child, nullptr, 0);
    }
    // In the background, the terminal is the shell's.
    if (terminal >= 0 && tcgetpgrp(terminal) == getpgrp()) {
      tcsetattr(terminal, TCSANOW, &settings);
    }
  }
};

namespace {

// The newest first. The main thread alone changes or runs them, and holds signals while it does.
std::list<Cleanup::Action> actions;
pthread_t main_thread;

// Every signal that ends a program, but for the faults after which no code can be trusted.
sigset_t ending_set() {
  sigset_t set{};
  sigemptyset(&set);
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGABRT, SIGUSR2, SIGPIPE, SIGALRM, SIGTERM,
                           SIGSTKFLT, SIGXCPU, SIGVTALRM, SIGPROF, SIGIO, SIGPWR}) {
    sigaddset(&set, signal);
  }
  for (int signal = SIGRTMIN; signal <= SIGRTMAX; ++signal) {
    sigaddset(&set, signal);
  }
  return set;
}

void clean_up_and_die(int signal) {
  if (pthread_equal(pthread_self(), main_thread) == 0) {
    pthread_kill(main_thread, signal);
    if (signal == SIGABRT) {
      // On return, abort() would end the program before the main thread has cleaned up.
      sleep(1);
    }
    return;
  }
  for (const Cleanup::Action& action : actions) {
    action.run();
  }
  take_default_action(signal);
  // The first process of a container cannot die by its own signal.
  _exit(128 + signal);
}

}  // namespace

void clean_up_on_signals() {
  main_thread = pthread_self();
  const sigset_t ending = ending_set();
  for (int signal = 1; signal <= SIGRTMAX; ++signal) {
    if (sigismember(&ending, signal) == 1) {
      handle_signal(signal, clean_up_and_die);
    }
  }
  // A file-size limit is then a write error like any other.
  std::signal(SIGXFSZ, SIG_IGN);
}

SignalsHeld::SignalsHeld() {
  const sigset_t held = ending_set();
  pthread_sigmask(SIG_BLOCK, &held, &before_);
}

SignalsHeld::~SignalsHeld() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

Cleanup::Cleanup(const Action& action) {
  const SignalsHeld held;
  action_ = &actions.emplace_front(action);
}

Cleanup::Cleanup(Cleanup&& other) noexcept : action_(std::exchange(other.action_, nullptr)) {}

Cleanup& Cleanup::operator=(Cleanup&& other) noexcept {
  std::swap(action_, other.action_);
  return *this;
}

Cleanup::~Cleanup() {
  if (action_ != nullptr) {
    const SignalsHeld held;
    action_->run();
    cancel();
  }
}

Cleanup Cleanup::remove(const std::string& path) { return Cleanup({.path = path}); }

Cleanup Cleanup::end_child(pid_t child) { return Cleanup({.child = child}); }

Cleanup Cleanup::restore_terminal(int descriptor) {
  Action action{.terminal = descriptor};
  return tcgetattr(descriptor, &action.settings) == 0 ? Cleanup(action) : Cleanup();
}

void Cleanup::cancel() {
  const SignalsHeld held;
  actions.remove_if([&](const Action& action) { return &action == action_; });
  action_ = nullptr;
}

}  // namespace counterchain
