#include <fmt/core.h>

#include <algorithm>

#include "common/program/log.hpp"
#include "coordinator/cli/command.hpp"
#include "coordinator/cli/key_flags.hpp"
#include "coordinator/cli/placement_flags.hpp"
#include "coordinator/cli/scheme_flags.hpp"
#include "coordinator/cli/transfer.hpp"
#include "coordinator/job/open_job.hpp"

namespace counterchain {
namespace {

void decrypt_raw(const Options& options) {
  const RawMessage message = raw_message_from(options, Direction::decrypt);
  Transfer transfer(options, Direction::decrypt);
  if (transfer.input().starts_with("Salted__")) {
    log::warning(
        "the input starts with the 16-byte Salted__ header of `openssl enc`, which is being taken "
        "for ciphertext; drop it with `tail -c +17`");
  }
  transfer.finish(run_raw(message, Direction::decrypt,
                          transfer.start(message.scheme, transfer.input().size())));
  if (!message.scheme.mode().caveat.empty()) {
    log::warning(message.scheme.mode().caveat);
  }
}

[[noreturn]] void report_losses(const OpenReport& report, const std::string& name) {
  std::uint64_t lost = 0;
  for (const Damage& damage : report.damage) {
    log::damage(describe(damage));
    lost += damage.length;
  }
  throw Error(
      Failure::damaged,
      fmt::format("{} is damaged: {} bytes were recovered, and {} are zeros in place of lost ones",
                  name, report.stats.bytes - lost, lost));
}

void decrypt_sealed(const Options& options) {
  options.refuse({"cipher", "mode", "block-keys", "processes", "allow-weak"},
                 "is not needed: a sealed file's header gives its scheme");
  OpenSettings settings{.offset = options.size("offset").value_or(0),
                        .salvage = options.is_on("salvage")};
  settings.length = options.size("length").value_or(settings.length);
  const Credentials credentials = credentials_from(options, Direction::decrypt);
  Transfer transfer(options, Direction::decrypt);
  const Container container = unlock_input(options, transfer.input(), credentials);

  std::optional<std::uint64_t> expected = transfer.input().size();
  if (expected) {
    expected = std::min(*expected - std::min(*expected, settings.offset), settings.length);
  }
  const OpenReport report =
      open_sealed(container, transfer.start(container.scheme, expected), settings);
  transfer.finish(report.stats);
  if (!report.damage.empty()) {
    report_losses(report, transfer.input().name());
  }
  if (options.has("length") && report.stats.bytes < settings.length) {
    log::warning(fmt::format("the plaintext ends after {} of the {} bytes asked for",
                             report.stats.bytes, settings.length));
  }
}

int run(const Options& options) {
  check_format_flags(options);
  options.is_on("raw") ? decrypt_raw(options) : decrypt_sealed(options);
  return 0;
}

}  // namespace

Command decrypt_command() {
  OptionGroup scheme = scheme_options();
  scheme.title = "Scheme of a raw message";
  scheme.options.push_back({"allow-weak", "", "has no effect; a raw message may use any scheme"});
  const OptionGroup part{
      "Part of a sealed file",
      {{"offset", "SIZE", "start at this byte of the plaintext"},
       {"length", "SIZE", "stop after this many bytes"},
       {"salvage", "", "write zeros for damaged segments, list them, and exit 1"}}};
  return {
      .name = "decrypt",
      .synopsis = "[IN] [-o OUT] KEYS",
      .summary = "Open a sealed file, or a raw message",
      .examples = {"counterchain decrypt -k my.key data.tar.cch -o data.tar",
                   "counterchain decrypt -k my.key --offset 5GiB --length 1MiB disk.cch -o part",
                   "counterchain decrypt --raw --key-hex-file key.hex in -o out"},
      .options = {key_options(Direction::decrypt), transfer_options(), part, raw_options(), scheme,
                  placement_options()},
      .max_operands = 1,
      .run = run};
}

}  // namespace counterchain
