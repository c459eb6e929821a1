#include <fmt/format.h>

#include "coordinator/cli/command.hpp"
#include "coordinator/cli/key_flags.hpp"
#include "coordinator/cli/placement_flags.hpp"
#include "coordinator/cli/scheme_flags.hpp"
#include "coordinator/cli/transfer.hpp"
#include "coordinator/job/seal_job.hpp"

namespace counterchain {
namespace {

void encrypt_raw(const Options& options) {
  const RawMessage message = raw_message_from(options, Direction::encrypt);
  Transfer transfer(options, Direction::encrypt);
  transfer.finish(run_raw(message, Direction::encrypt,
                          transfer.start(message.scheme, transfer.input().size())));
}

void encrypt_sealed(const Options& options) {
  const Scheme scheme = scheme_from(options);
  if (!scheme.weaknesses().empty() && !options.is_on("allow-weak")) {
    throw Error(
        Failure::usage,
        fmt::format("{} is weak ({})", scheme.description(), fmt::join(scheme.weaknesses(), "; ")),
        "use the default scheme for real data, or --allow-weak for an experiment");
  }
  const Credentials credentials = credentials_from(options, Direction::encrypt);
  Transfer transfer(options, Direction::encrypt);
  const Container container = create_container(
      scheme, options.size("segment-size").value_or(default_segment_size), credentials);
  transfer.finish(seal(container, transfer.start(scheme, transfer.input().size())));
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
