#include "coordinator/cli/passphrase.hpp"

#include <poll.h>
#include <unistd.h>

#include "coordinator/cli/terminal.hpp"

namespace counterchain {
namespace {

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
