#include <fmt/core.h>

#include "common/program/log.hpp"
#include "coordinator/archive/layout.hpp"
#include "coordinator/cli/command.hpp"
#include "coordinator/cli/key_flags.hpp"
#include "coordinator/cli/passphrase.hpp"
#include "coordinator/cli/placement_flags.hpp"
#include "coordinator/cli/scheme_flags.hpp"
#include "coordinator/cli/transfer.hpp"

namespace counterchain {
namespace {

int run_archive(const Options& options) {
  const std::string source = required_operand(options, "the directory or file to archive");
  const std::string archive = output_directory(options, "the archive");
  const Archiving archiving{.sealing = sealing_from(options),
                            .update = options.is_on("update"),
                            .delete_missing = options.is_on("delete"),
                            .force = options.is_on("force"),
                            .exclude = options.all("exclude"),
                            .drop_missing_disks = options.is_on("drop-missing-disks")};
  Keys keys = keys_from(options, Direction::encrypt);
  // A slip in one that only opens does no harm.
  if (keys.passphrase && !archiving.force && state_of(archive) != ArchiveState::empty) {
    keys.passphrase = [] { return ask_passphrase("Passphrase"); };
  }
  const Report report = run_job(options, [&](Engine& engine, const Control& control) {
    return engine.archive(source, archive, keys, archiving, control);
  });
  log::detail(fmt::format("{} files, {} unchanged, in {} packs", report.files,
                          report.files_unchanged, report.packs));
  return 0;
}

}  // namespace

Command archive_command() {
  const OptionGroup work =
      work_options({{"output", "ARCHIVE", "the archive, which is a directory", 'o'},
                    {"update", "", "store what has changed, or make the archive if it is missing"},
                    {"delete", "", "with --update, drop what has left PATH"},
                    {"exclude", "PATTERN",
                     "leave out what matches, by the rules of .gitignore; may repeat", 0, true},
                    {"force", "", "start afresh; the old archive stays until the new one is whole"},
                    {"drop-missing-disks", "",
                     "let --delete or --force drop the files of a disk that is not mounted"},
                    trust_archive_option});
  return {
      .name = "archive",
      .synopsis = "PATH -o ARCHIVE KEYS [--update [--delete]]",
      .summary = "Seal a directory or a huge file, or finish an interrupted run",
      .examples =
          {"counterchain archive -k my.key photos -o photos.cch",
           "counterchain archive -k my.key photos -o photos.cch --update --exclude '*.tmp'"},
      .options = {key_options(Direction::encrypt), work, sealing_options(), placement_options()},
      .max_operands = 1,
      .run = run_archive};
}

}  // namespace counterchain
