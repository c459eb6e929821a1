#include "coordinator/cli/command.hpp"
#include "coordinator/cli/key_flags.hpp"
#include "coordinator/cli/placement_flags.hpp"
#include "coordinator/cli/transfer.hpp"

namespace counterchain {
namespace {

int run_rekey(const Options& options) {
  const Keys from = keys_from(options, Direction::decrypt);
  Keys to = new_keys_from(options);
  // A config file's was meant for outputs.
  to.force = options.on_command_line("force");
  const std::string path = input_path(options);
  // A config file's output was meant for other commands.
  const bool in_place = !options.on_command_line("output");
  if (in_place && path == "-") {
    throw Error(Failure::usage, "rekey needs a file to replace, or -o", "for stdout, use -o -");
  }
  run_job(options, [&](Engine& engine, const Control& control) {
    return in_place ? engine.rekey(path, from, to, control)
                    : engine.rekey(source_from(options), sink_from(options), from, to, control);
  });
  return 0;
}

}  // namespace

Command rekey_command() {
  const OptionGroup work{
      "Output and work",
      {{"output", "OUT", "where to write (default: replace IN)", 'o'},
       {"force", "", "replace OUT if it exists; without -o, go on even if you lose access"},
       kernel_option,
       recheck_option,
       progress_option,
       trust_archive_option}};
  return {
      .name = "rekey",
      .synopsis = "IN [-o OUT] KEYS NEW_KEYS",
      .summary = "Change the keys that open a sealed file or an archive",
      .examples = {"counterchain rekey -k old.key --new-key new.key data.tar.cch",
                   "counterchain rekey --ask-passphrase --ask-new-passphrase sealed.key"},
      .options = {key_options(Direction::decrypt), new_key_options(), work, placement_options()},
      .max_operands = 1,
      .run = run_rekey};
}

}  // namespace counterchain
