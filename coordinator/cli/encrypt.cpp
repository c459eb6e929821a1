#include "coordinator/cli/transfer.hpp"

namespace counterchain {
namespace {

int run_encrypt(const Options& options) {
  const bool raw = options.is_on("raw");
  const CallSettings given = call_settings_from(options, raw ? Calls::encrypt_raw : Calls::encrypt);
  run_job(options, given.engine, [&](Engine& engine, const Control& control) {
    const Source source = source_from(options);
    return raw ? engine.encrypt_raw(source, sink_from(options), given.raw, control)
               : engine.seal(source, sink_from(options), given.keys, given.sealing, control);
  });
  return 0;
}

}  // namespace

Command encrypt_command() {
  return {
      .name = "encrypt",
      .synopsis = "[IN] [-o OUT] KEYS",
      .summary = "Seal a file, or make a raw message",
      .examples =
          {"counterchain encrypt -k my.key data.tar -o data.tar.cch",
           "counterchain encrypt -r backup.key.pub --from-command 'pg_dump shop' -o shop.cch",
           "counterchain encrypt --raw --key-hex-file key.hex --processes 8 --local 8 in -o out"},
      .options = options_of(Calls::encrypt | Calls::encrypt_raw),
      .max_operands = 1,
      .run = run_encrypt};
}

}  // namespace counterchain
