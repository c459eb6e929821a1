#include <fmt/core.h>

#include "common/base/units.hpp"
#include "common/program/log.hpp"
#include "common/program/program.hpp"
#include "coordinator/cli/job_reporter.hpp"
#include "coordinator/cli/listings.hpp"

namespace counterchain {
namespace {

int run_snapshots(const Options& options) {
  const std::string archive = required_operand(options, "the archive");
  const CallSettings given = call_settings_from(options, Calls::snapshots);
  const std::vector<Snapshot> all = Engine(given.engine).snapshots(archive, given.keys);
  ListPrinter printer(options.is_on("json"));
  std::ranges::for_each(all, std::ref(printer));
  printer.finish();
  const auto unreadable = std::ranges::find_if_not(all, &std::string::empty, &Snapshot::problem);
  if (unreadable != all.end()) {
    throw Error(Failure::damaged, unreadable->problem,
                "bring it back from another copy of the archive, or drop it with `counterchain "
                "prune --snapshot ID`");
  }
  return 0;
}

int run_diff(const Options& options) {
  const std::vector<std::string>& operands = options.operands();
  if (operands.size() != 3) {
    throw Error(Failure::usage, "name the archive, a snapshot, and another or a directory");
  }
  CallSettings given = call_settings_from(options, Calls::diff);
  given.comparing.from = operands[1];
  given.comparing.to = operands[2];
  ListPrinter printer(options.is_on("json"));
  try {
    Engine(given.engine).diff(operands[0], given.keys, given.comparing, std::ref(printer));
  } catch (const IncompleteError&) {
    printer.finish();
    throw;
  }
  printer.finish();
  return 0;
}

int run_prune(const Options& options) {
  const std::string archive = required_operand(options, "the archive");
  const CallSettings given = call_settings_from(options, Calls::prune);
  const auto call = [&](Engine& engine, const Control& control) {
    return engine.prune(archive, given.keys, given.pruning, control);
  };
  const Report report = run_job(options, given.engine, call, true);
  const auto outcome = [&](const char* pattern) {
    return fmt::format(fmt::runtime(pattern), report.dropped.size(),
                       counted(report.dropped.size() + report.kept.size(), "snapshot"),
                       format_size(report.bytes_freed));
  };
  if (!given.pruning.dry_run) {
    log::outcome(outcome("dropped {} of {}, and freed {} of content"));
    return 0;
  }
  for (const auto& [verdict, snapshots] :
       {std::pair("drop  ", &report.dropped), {"keep  ", &report.kept}}) {
    for (const Snapshot& snapshot : *snapshots) {
      print(verdict + line_for(snapshot));
    }
  }
  log::info(outcome("this would drop {} of {}, and free about {}"));
  return 0;
}

}  // namespace

Command snapshots_command() {
  return {.name = "snapshots",
          .synopsis = "ARCHIVE -k KEY [FLAGS]",
          .summary = "List an archive's snapshots, the oldest first",
          .examples = {"counterchain snapshots -k my.key photos.cch"},
          .everyday = {"key", "ask-passphrase", "json"},
          .options = options_of(Calls::snapshots),
          .max_operands = 1,
          .run = run_snapshots};
}

Command diff_command() {
  return {.name = "diff",
          .synopsis = "ARCHIVE FROM TO -k KEY [FLAGS]",
          .summary = "Show what differs between two snapshots, or one and a directory",
          .examples = {"counterchain diff -k my.key photos.cch latest~1 latest",
                       "counterchain diff -k my.key photos.cch latest photos"},
          .everyday = {"key", "ask-passphrase", "exclude", "json"},
          .options = options_of(Calls::diff),
          .max_operands = 3,
          .run = run_diff};
}

Command prune_command() {
  return {.name = "prune",
          .synopsis = "ARCHIVE -k KEY --keep-... N [FLAGS]",
          .summary = "Drop the snapshots that no rule keeps, and free their space",
          .examples = {"counterchain prune -k my.key photos.cch --keep-daily 7 --keep-monthly 12",
                       "counterchain prune -k my.key photos.cch --snapshot latest~1 --dry-run"},
          .everyday = {"key", "ask-passphrase", "keep-last", "keep-daily", "keep-weekly",
                       "keep-monthly", "snapshot", "dry-run"},
          .options = options_of(Calls::prune),
          .max_operands = 1,
          .run = run_prune};
}

}  // namespace counterchain
