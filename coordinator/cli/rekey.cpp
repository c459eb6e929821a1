#include "coordinator/cli/transfer.hpp"

namespace counterchain {
namespace {

int run_rekey(const Options& options) {
  CallSettings given = call_settings_from(options, Calls::rekey);
  // A config file's was meant for outputs.
  given.new_keys.force = options.on_command_line("force");
  const std::string path = input_path(options);
  // A config file's output was meant for other commands.
  const bool in_place = !options.on_command_line("output");
  if (in_place && path == "-") {
    throw Error(Failure::usage, "rekey needs a file to replace, or -o", "for stdout, use -o -");
  }
  run_job(options, given.engine, [&](Engine& engine, const Control& control) {
    return in_place ? engine.rekey(path, given.keys, given.new_keys, control)
                    : engine.rekey(source_from(options), sink_from(options), given.keys,
                                   given.new_keys, control);
  });
  return 0;
}

}  // namespace

Command rekey_command() {
  return {.name = "rekey",
          .synopsis = "IN [-o OUT] KEYS NEW_KEYS",
          .summary = "Change the keys that open a sealed file or an archive",
          .examples = {"counterchain rekey -k old.key --new-key new.key data.tar.cch",
                       "counterchain rekey --ask-passphrase --ask-new-passphrase sealed.key"},
          .options = options_of(Calls::rekey),
          .max_operands = 1,
          .run = run_rekey};
}

}  // namespace counterchain
