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
  const Sealing sealing{.scheme = scheme_from(options),
                        .segment_size = options.size("segment-size").value_or(default_segment_size),
                        .allow_weak = options.is_on("allow-weak")};
  const Keys keys = keys_from(options, Direction::encrypt);
  run_job(options, [&](Engine& engine, const Control& control) {
    return engine.seal(source_from(options), sink_from(options), keys, sealing, control);
  });
}

int run(const Options& options) {
  check_format_flags(options);
  options.is_on("raw") ? encrypt_raw(options) : encrypt_sealed(options);
  return 0;
}

}  // namespace

Command encrypt_command() {
  OptionGroup scheme = scheme_options();
  scheme.options.push_back({"allow-weak", "", "seal with a weak scheme"});
  scheme.options.push_back(
      {"segment-size", "SIZE", "the plaintext in each sealed segment (default: 1MiB)"});
  OptionGroup transfer = transfer_options();
  transfer.options.push_back(from_command_option);
  return {
      .name = "encrypt",
      .synopsis = "[IN] [-o OUT] KEYS",
      .summary = "Seal a file, or make a raw message",
      .examples =
          {"counterchain encrypt -k my.key data.tar -o data.tar.cch",
           "counterchain encrypt -r backup.key.pub --from-command 'tar -c photos' -o photos.cch",
           "counterchain encrypt --raw --key-hex-file key.hex --processes 8 --local 8 in -o out"},
      .options = {key_options(Direction::encrypt), transfer, scheme, raw_options(),
                  placement_options()},
      .max_operands = 1,
      .run = run};
}

}  // namespace counterchain
