#include <fmt/core.h>
#include <unistd.h>

#include "common/base/units.hpp"
#include "common/program/log.hpp"
#include "common/program/program.hpp"
#include "coordinator/archive/layout.hpp"
#include "coordinator/cli/job_reporter.hpp"
#include "coordinator/cli/listings.hpp"
#include "coordinator/cli/terminal.hpp"

namespace counterchain {
namespace {

std::string files_in(const Report& report, const Archiving& archiving) {
  std::string text = counted(report.files + report.files_kept, "file");
  text += archiving.force
              ? fmt::format(", {} read afresh", report.files)
              : fmt::format(", {} new or changed", report.files - report.files_unchanged);
  if (report.files_removed != 0) {
    text += fmt::format(", {} removed", report.files_removed);
  }
  if (report.files_kept != 0) {
    text += fmt::format(", {} kept though missing or excluded", report.files_kept);
  }
  return text;
}

int run_archive(const Options& options) {
  const std::string source = required_operand(options, "the directory or file to archive");
  const std::string archive = options.text("output", "-");
  if (archive == "-") {
    throw Error(Failure::usage, "name the archive with -o; it cannot be stdout");
  }
  CallSettings given = call_settings_from(options, Calls::archive);
  // A slip does no harm in one that has to open the archive.
  if (given.keys.passphrase &&
      (has_format_one_files(archive) || !key_files_in(archive).all.empty()) &&
      (!given.archiving.force || state_of(archive) == ArchiveState::committed)) {
    given.keys.passphrase = [] { return ask_passphrase("Passphrase"); };
  }
  ListPrinter printer(false);
  given.archiving.on_difference = std::ref(printer);
  // Also if some files have failed.
  const auto call = [&](Engine& engine, const Control& control) {
    try {
      return engine.archive(source, archive, given.keys, given.archiving, control);
    } catch (const IncompleteError&) {
      printer.finish();
      throw;
    }
  };
  const Report report = run_job(options, given.engine, call, true);
  if (given.archiving.dry_run) {
    printer.finish();
    log::info(fmt::format("this would store {}, before compression", format_size(report.bytes)));
  } else {
    log::outcome(fmt::format("added snapshot {} to {}: {}; stored {} of content", report.snapshot,
                             archive, files_in(report, given.archiving),
                             format_size(report.bytes_stored)));
  }
  return 0;
}

int run_extract(const Options& options) {
  const std::string archive = required_operand(options, "the archive");
  if (!options.has("output")) {
    throw Error(Failure::usage, "name the directory to fill with -o",
                "for one file on stdout, use -o -");
  }
  const std::string target = options.text("output");
  CallSettings given = call_settings_from(options, Calls::extract);
  given.extracting.members = {options.operands().begin() + 1, options.operands().end()};
  const auto call = [&](Engine& engine, const Control& control) {
    return target == "-" ? engine.extract_file(archive, Sink::descriptor(STDOUT_FILENO, "stdout"),
                                               given.keys, given.extracting, control)
                         : engine.extract(archive, target, given.keys, given.extracting, control);
  };
  const Report report = run_job(options, given.engine, call, true);
  if (!report.damage.empty()) {
    throw Error(Failure::damaged, archive + " is damaged: those bytes are zeros in the files");
  }
  // It would be taken for the file's last line.
  if (target != "-") {
    log::outcome(fmt::format("restored {} from snapshot {} to {}", counted(report.files, "file"),
                             report.snapshot, target));
  }
  return 0;
}

int run_list(const Options& options) {
  const std::string archive = required_operand(options, "the archive");
  CallSettings given = call_settings_from(options, Calls::list);
  given.listing.members = {options.operands().begin() + 1, options.operands().end()};
  ListPrinter printer(options.is_on("json"));
  Engine(given.engine).list(archive, given.keys, given.listing, std::ref(printer));
  printer.finish();
  return 0;
}

}  // namespace

Command archive_command() {
  return {.name = "archive",
          .synopsis = "PATH -o ARCHIVE -k KEY [--update [--delete]] [FLAGS]",
          .summary = "Add a snapshot of a directory or a huge file to an archive",
          .examples = {"counterchain archive -k my.key photos -o photos.cch",
                       "counterchain archive -k my.key photos -o photos.cch --update --delete",
                       "counterchain archive -k my.key src -o src.cch --exclude '*.tmp' --dry-run"},
          .everyday = {"key", "recipient", "ask-passphrase", "output", "update", "delete",
                       "exclude", "dry-run", "ssh", "shared"},
          .options = options_of(Calls::archive),
          .max_operands = 1,
          .run = run_archive};
}

Command extract_command() {
  return {.name = "extract",
          .synopsis = "ARCHIVE [MEMBER...] -o DIR -k KEY [FLAGS]",
          .summary = "Restore a snapshot, or some of its files and directories",
          .examples = {"counterchain extract -k my.key photos.cch -o restored",
                       "counterchain extract -k my.key photos.cch 2026/june -o part",
                       "counterchain extract -k my.key photos.cch -o older --snapshot latest~1"},
          .everyday = {"key", "ask-passphrase", "output", "snapshot", "force", "salvage", "ssh",
                       "shared"},
          .options = options_of(Calls::extract),
          .max_operands = SIZE_MAX,
          .run = run_extract};
}

Command list_command() {
  return {.name = "list",
          .synopsis = "ARCHIVE [MEMBER...] -k KEY [FLAGS]",
          .summary = "List the files and directories in a snapshot",
          .examples = {"counterchain list -k my.key photos.cch"},
          .everyday = {"key", "ask-passphrase", "snapshot", "json"},
          .options = options_of(Calls::list),
          .max_operands = SIZE_MAX,
          .run = run_list};
}

}  // namespace counterchain
