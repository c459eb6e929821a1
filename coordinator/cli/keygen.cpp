#include <fmt/core.h>

#include "common/program/log.hpp"
#include "common/program/signals.hpp"
#include "coordinator/cli/command.hpp"
#include "coordinator/engine/front_end.hpp"

namespace counterchain {
namespace {

int run_keygen(const Options& options) {
  const std::string path = options.text("output", "-");
  if (path == "-") {
    throw Error(Failure::usage, "keygen needs -o FILE");
  }
  const CallSettings given = call_settings_from(options, Calls::keygen);
  const std::string fingerprint =
      Engine(given.engine, {.cleanups = program_cleanups()}).keygen(path, given.new_key);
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
          .options = options_of(Calls::keygen),
          .run = run_keygen};
}

}  // namespace counterchain
