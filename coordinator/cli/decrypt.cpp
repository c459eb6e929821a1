#include <fmt/core.h>

#include "coordinator/cli/transfer.hpp"

namespace counterchain {
namespace {

int run_decrypt(const Options& options) {
  const bool raw = options.is_on("raw");
  const CallSettings given = call_settings_from(options, raw ? Calls::decrypt_raw : Calls::decrypt);
  const Report report = run_job(options, given.engine, [&](Engine& engine, const Control& control) {
    const Source source = source_from(options);
    return raw ? engine.decrypt_raw(source, sink_from(options), given.raw, control)
               : engine.open(source, sink_from(options), given.keys, given.opening, control);
  });
  if (report.damage.empty()) {
    return 0;
  }
  std::uint64_t lost = 0;
  for (const Damage& damage : report.damage) {
    lost += damage.length;
  }
  throw Error(
      Failure::damaged,
      fmt::format("{} is damaged: {} bytes were recovered, and {} are zeros in place of lost ones",
                  source_name(input_path(options)), report.bytes - lost, lost));
}

}  // namespace

Command decrypt_command() {
  return {
      .name = "decrypt",
      .synopsis = "[IN] [-o OUT] KEYS",
      .summary = "Open a sealed file, or a raw message",
      .examples = {"counterchain decrypt -k my.key data.tar.cch -o data.tar",
                   "counterchain decrypt -k my.key --offset 5GiB --length 1MiB disk.cch -o part",
                   "counterchain decrypt --raw --key-hex-file key.hex in -o out"},
      .options = options_of(Calls::decrypt | Calls::decrypt_raw),
      .max_operands = 1,
      .run = run_decrypt};
}

}  // namespace counterchain
