#include "coordinator/cli/command.hpp"
#include "coordinator/cli/key_flags.hpp"
#include "coordinator/cli/placement_flags.hpp"
#include "coordinator/cli/scheme_flags.hpp"
#include "coordinator/cli/transfer.hpp"

namespace counterchain {
namespace {

void encrypt_raw(const Options& options) {
  const Raw raw = raw_from(options);
  run_job(options, [&](Engine& engine, const Control& control) {
    return engine.encrypt_raw(source_from(options), sink_from(options), raw, control);
  });
}

void encrypt_sealed(const Options& options) {
  const Sealing sealing = sealing_from(options);
  const Keys keys = keys_from(options, Direction::encrypt);
  run_job(options, [&](Engine& engine, const Control& control) {
    return engine.seal(source_from(options), sink_from(options), keys, sealing, control);
  });
}

int run_encrypt(const Options& options) {
  check_format_flags(options);
  options.is_on("raw") ? encrypt_raw(options) : encrypt_sealed(options);
  return 0;
}

}  // namespace

Command encrypt_command() {
  OptionGroup transfer = transfer_options();
  transfer.options.push_back(from_command_option);
  return {
      .name = "encrypt",
      .synopsis = "[IN] [-o OUT] KEYS",
      .summary = "Seal a file, or make a raw message",
      .examples =
          {"counterchain encrypt -k my.key data.tar -o data.tar.cch",
           "counterchain encrypt -r backup.key.pub --from-command 'pg_dump shop' -o shop.cch",
           "counterchain encrypt --raw --key-hex-file key.hex --processes 8 --local 8 in -o out"},
      .options = {key_options(Direction::encrypt), transfer, sealing_options(), raw_options(),
                  placement_options()},
      .max_operands = 1,
      .run = run_encrypt};
}

}  // namespace counterchain
