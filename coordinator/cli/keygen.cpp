#include <fmt/core.h>

#include "common/program/log.hpp"
#include "common/program/signals.hpp"
#include "coordinator/cli/command.hpp"
#include "coordinator/cli/key_flags.hpp"
#include "coordinator/cli/passphrase.hpp"
#include "coordinator/engine/front_end.hpp"

namespace counterchain {
namespace {

int run_keygen(const Options& options) {
  const std::string path = options.text("output", "-");
  if (path == "-") {
    throw Error(Failure::usage, "keygen needs -o FILE");
  }
  NewKey key{.node = options.is_on("node")};
  // A config file's passphrase is not meant for a node key.
  if (!key.node || options.on_command_line("key-passphrase-file") ||
      options.on_command_line("ask-key-passphrase")) {
    const auto [file, asks] = passphrase_from(options, "key-");
    key.key_passphrase_file = file;
    if (asks) {
      key.key_passphrase = [] { return ask_new_passphrase("Passphrase for the new key"); };
    }
  }
  const std::string fingerprint =
      Engine({.notify = log::notice}, {.cleanups = program_cleanups()}).keygen(path, key);
  log::info(fmt::format("wrote {0} and {0}.pub (fingerprint {1})", path, fingerprint));
  return 0;
}

}  // namespace

Command keygen_command() {
  return {.name = "keygen",
          .synopsis = "-o FILE [--node]",
          .summary = "Make a secret key and its public key",
          .examples = {"counterchain keygen -o my.key",
                       "counterchain keygen --node -o coordinator.key"},
          .options = {{"Key",
                       {{"output", "FILE", "the secret key; the public one goes to FILE.pub", 'o'},
                        {"node", "", "make a network key for a coordinator or a worker"},
                        {"ask-key-passphrase", "",
                         "seal the secret key with a passphrase from the terminal"},
                        {"key-passphrase-file", "FILE", "or with the file's first line"}}}},
          .run = run_keygen};
}

}  // namespace counterchain
