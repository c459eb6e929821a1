#include <fmt/core.h>

#include "common/program/log.hpp"
#include "coordinator/cli/command.hpp"
#include "coordinator/cli/key_flags.hpp"
#include "coordinator/cli/placement_flags.hpp"
#include "coordinator/cli/scheme_flags.hpp"
#include "coordinator/cli/transfer.hpp"

namespace counterchain {
namespace {

void decrypt_raw(const Options& options) {
  const Raw raw = raw_from(options);
  run_job(options, [&](Engine& engine, const Control& control) {
    return engine.decrypt_raw(source_from(options), sink_from(options), raw, control);
  });
}

[[noreturn]] void report_losses(const Report& report, const std::string& name) {
  std::uint64_t lost = 0;
  for (const Damage& damage : report.damage) {
    log::damage(describe(damage));
    lost += damage.length;
  }
  throw Error(
      Failure::damaged,
      fmt::format("{} is damaged: {} bytes were recovered, and {} are zeros in place of lost ones",
                  name, report.bytes - lost, lost));
}

void decrypt_sealed(const Options& options) {
  options.refuse({"cipher", "mode", "block-keys", "processes", "allow-weak"},
                 "is not needed: a sealed file's header gives its scheme");
  const Opening opening{.offset = options.size("offset").value_or(0),
                        .length = options.size("length"),
                        .salvage = options.is_on("salvage")};
  const Keys keys = keys_from(options, Direction::decrypt);
  const Report report = run_job(options, [&](Engine& engine, const Control& control) {
    return engine.open(source_from(options), sink_from(options), keys, opening, control);
  });
  if (!report.damage.empty()) {
    report_losses(report, source_name(input_path(options)));
  }
}

int run_decrypt(const Options& options) {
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
      .run = run_decrypt};
}

}  // namespace counterchain
