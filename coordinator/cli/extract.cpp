#include "common/program/log.hpp"
#include "coordinator/cli/command.hpp"
#include "coordinator/cli/key_flags.hpp"
#include "coordinator/cli/placement_flags.hpp"
#include "coordinator/cli/transfer.hpp"

namespace counterchain {
namespace {

int run_extract(const Options& options) {
  const std::string archive = required_operand(options, "the archive");
  const std::string directory = output_directory(options, "the directory to fill");
  const Extracting extracting{.members = {options.operands().begin() + 1, options.operands().end()},
                              .salvage = options.is_on("salvage"),
                              .force = options.is_on("force")};
  const Keys keys = keys_from(options, Direction::decrypt);
  const Report report = run_job(options, [&](Engine& engine, const Control& control) {
    return engine.extract(archive, directory, keys, extracting, control);
  });
  for (const Damage& damage : report.damage) {
    log::damage(describe(damage));
  }
  if (!report.damage.empty()) {
    throw Error(Failure::damaged, archive + " is damaged: those bytes are zeros in the files");
  }
  return 0;
}

}  // namespace

Command extract_command() {
  const OptionGroup work = work_options(
      {{"output", "DIR", "the directory that becomes a copy of what was archived", 'o'},
       {"force", "", "replace files that are there"},
       {"salvage", "", "keep damaged files, with zeros for what is lost, and exit 1"},
       {"trust-archive", "",
        "restore set-id bits and capabilities, though a public key was enough to make it"}});
  return {.name = "extract",
          .synopsis = "ARCHIVE [MEMBER...] -o DIR KEYS",
          .summary = "Restore an archive, or some of its files and directories",
          .examples = {"counterchain extract -k my.key photos.cch -o restored",
                       "counterchain extract -k my.key photos.cch 2026/june -o restored"},
          .options = {key_options(Direction::decrypt), work, placement_options()},
          .max_operands = SIZE_MAX,
          .run = run_extract};
}

}  // namespace counterchain
