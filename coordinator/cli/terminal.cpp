#include "coordinator/cli/terminal.hpp"

#include <fcntl.h>
#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "common/base/file.hpp"
#include "common/program/signals.hpp"

namespace counterchain {
namespace {

// For the signal handlers.
int descriptor = -1;
termios usual_settings;
termios silent_settings;
std::atomic<const char*> open_prompt = "";

// In the background the terminal is the shell's, and reading from it will stop us.
bool apply_if_in_foreground(const termios& settings) {
  return tcgetpgrp(descriptor) == getpgrp() && tcsetattr(descriptor, TCSANOW, &settings) == 0;
}

// A shell turns the echo on when a job stops, and leaves it on when the job goes on.
void on_continue(int /*signal*/) {
  const int interrupted_errno = errno;
  if (apply_if_in_foreground(silent_settings)) {
    const char* prompt = open_prompt;
    [[maybe_unused]] const ssize_t written = write(descriptor, prompt, std::strlen(prompt));
  }
  errno = interrupted_errno;
}

void on_stop(int signal) {
  const int interrupted_errno = errno;
  apply_if_in_foreground(usual_settings);
  take_default_action(signal);
  handle_signal(signal, on_stop);
  // The kernel drops the signal if no shell could continue us.
  apply_if_in_foreground(silent_settings);
  errno = interrupted_errno;
}

// All terminals share /dev/tty, so each pipeline locks a byte of its own.
void wait_for_turn(const File& terminal) {
  struct flock turn{.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = getpgrp(), .l_len = 1};
  while (fcntl(terminal.descriptor(), F_SETLKW, &turn) != 0 && errno == EINTR) {
  }
}

// The controlling terminal, with its echo off for as long as this exists and the program is in the
// foreground. The programs of a pipeline take turns to have one.
class SilentTerminal {
 public:
  SilentTerminal() : terminal_(open("/dev/tty", O_RDWR | O_CLOEXEC), "the terminal") {
    if (terminal_.descriptor() < 0) {
      throw Error(Failure::usage, "there is no terminal on which to ask for a passphrase",
                  "use --passphrase-file FILE");
    }
    wait_for_turn(terminal_);
    descriptor = terminal_.descriptor();
    // In the background this stops us, so that the settings kept are not those of a shell's editor.
    tcdrain(descriptor);
    tcgetattr(descriptor, &usual_settings);
    restore_ = Cleanup(program_cleanups(), [] { apply_if_in_foreground(usual_settings); });
    silent_settings = usual_settings;
    silent_settings.c_lflag = (silent_settings.c_lflag & ~ECHO) | ECHONL | ICANON;
    handle_signal(SIGTSTP, on_stop);
    handle_signal(SIGCONT, on_continue);
    tcsetattr(descriptor, TCSANOW, &silent_settings);
  }

  ~SilentTerminal() {
    handle_signal(SIGTSTP, SIG_DFL);
    handle_signal(SIGCONT, SIG_DFL);
  }

  // A line, without its end.
  Secret ask(const std::string& prompt) const {
    open_prompt = prompt.c_str();
    const Cleanup closing(nullptr, [] { open_prompt = ""; });
    terminal_.write(bytes_of(prompt));
    // A terminal's longest line.
    Secret typed(4096);
    std::size_t size = 0;
    while (size < typed.size() && terminal_.read(typed.writable().subspan(size, 1)) == 1 &&
           typed.view()[size] != '\n') {
      ++size;
    }
    return Secret(typed.view().first(size));
  }

 private:
  File terminal_;
  Cleanup restore_;
};

// In `decrypt | encrypt`, the old passphrase is asked for first.
void let_the_pipe_ask_first() {
  constexpr int milliseconds = 1000;
  pollfd input{STDIN_FILENO, POLLIN, 0};
  if (struct stat status{}; fstat(STDIN_FILENO, &status) == 0 && S_ISFIFO(status.st_mode)) {
    poll(&input, 1, milliseconds);
  }
}

}  // namespace

Secret ask_passphrase(const std::string& name) { return SilentTerminal().ask(name + ": "); }

Secret ask_new_passphrase(const std::string& name) {
  let_the_pipe_ask_first();
  const SilentTerminal terminal;
  Secret passphrase = terminal.ask(name + ": ");
  if (!passphrase.empty() && passphrase != terminal.ask(name + " again: ")) {
    throw Error(Failure::usage, "the two passphrases differ");
  }
  return passphrase;
}

}  // namespace counterchain
