#include <fmt/core.h>

#include "common/program/log.hpp"
#include "coordinator/archive/layout.hpp"
#include "coordinator/cli/terminal.hpp"
#include "coordinator/cli/transfer.hpp"

namespace counterchain {
namespace {

int run_archive(const Options& options) {
  const std::string source = required_operand(options, "the directory or file to archive");
  const std::string archive = output_directory(options, "the archive");
  CallSettings given = call_settings_from(options, Calls::archive);
  // A slip in one that only opens does no harm.
  if (given.keys.passphrase && !given.archiving.force && state_of(archive) != ArchiveState::empty) {
    given.keys.passphrase = [] { return ask_passphrase("Passphrase"); };
  }
  const Report report = run_job(options, given.engine, [&](Engine& engine, const Control& control) {
    return engine.archive(source, archive, given.keys, given.archiving, control);
  });
  log::detail(fmt::format("{} files, {} unchanged, in {} packs", report.files,
                          report.files_unchanged, report.packs));
  return 0;
}

}  // namespace

Command archive_command() {
  return {.name = "archive",
          .synopsis = "PATH -o ARCHIVE KEYS [--update [--delete]]",
          .summary = "Seal a directory or a huge file, or finish an interrupted run",
          .examples =
              {"counterchain archive -k my.key photos -o photos.cch",
               "counterchain archive -k my.key photos -o photos.cch --update --exclude '*.tmp'"},
          .options = options_of(Calls::archive),
          .max_operands = 1,
          .run = run_archive};
}

}  // namespace counterchain
