#include "coordinator/cli/transfer.hpp"

namespace counterchain {
namespace {

int run_extract(const Options& options) {
  const std::string archive = required_operand(options, "the archive");
  const std::string directory = output_directory(options, "the directory to fill");
  CallSettings given = call_settings_from(options, Calls::extract);
  given.extracting.members = {options.operands().begin() + 1, options.operands().end()};
  const Report report = run_job(options, given.engine, [&](Engine& engine, const Control& control) {
    return engine.extract(archive, directory, given.keys, given.extracting, control);
  });
  if (!report.damage.empty()) {
    throw Error(Failure::damaged, archive + " is damaged: those bytes are zeros in the files");
  }
  return 0;
}

}  // namespace

Command extract_command() {
  return {.name = "extract",
          .synopsis = "ARCHIVE [MEMBER...] -o DIR KEYS",
          .summary = "Restore an archive, or some of its files and directories",
          .examples = {"counterchain extract -k my.key photos.cch -o restored",
                       "counterchain extract -k my.key photos.cch 2026/june -o restored"},
          .options = options_of(Calls::extract),
          .max_operands = SIZE_MAX,
          .run = run_extract};
}

}  // namespace counterchain
