#include <fmt/chrono.h>

#include "common/base/letters.hpp"
#include "common/program/log.hpp"
#include "common/program/program.hpp"
#include "coordinator/archive/layout.hpp"
#include "coordinator/cli/job_reporter.hpp"
#include "coordinator/cli/terminal.hpp"
#include "coordinator/research/report/json.hpp"

namespace counterchain {
namespace {

std::string required_operand(const Options& options, std::string_view what) {
  if (options.operands().empty()) {
    throw Error(Failure::usage, fmt::format("name {}", what));
  }
  return options.operands()[0];
}

std::string output_directory(const Options& options, std::string_view what) {
  if (options.text("output", "-") == "-") {
    throw Error(Failure::usage, fmt::format("name {} with -o; it cannot be stdout", what));
  }
  return options.text("output");
}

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

// In UTC. A year that no calendar has is given in seconds.
std::string time_text(const timespec& time, bool exact) {
  std::tm parts{};
  if (gmtime_r(&time.tv_sec, &parts) == nullptr) {
    return fmt::format("@{}", time.tv_sec);
  }
  return fmt::format("{:%FT%T}{}Z", parts, exact ? fmt::format(".{:09}", time.tv_nsec) : "");
}

std::string line_for(const ArchiveEntry& entry) {
  return fmt::format("{:<9} {:04o} {:>13} {} {}{}\n", entry.type, entry.mode, entry.size,
                     time_text(entry.modified, false), escaped_text(entry.path),
                     entry.target.empty() ? "" : " -> " + escaped_text(entry.target));
}

Json json_of(const ArchiveEntry& entry) {
  Json json;
  add_name(json, "path", entry.path);
  json.update({{"type", entry.type},
               {"size", entry.size},
               {"mode", fmt::format("{:04o}", entry.mode)},
               {"owner", entry.owner},
               {"group", entry.group},
               {"modified", time_text(entry.modified, true)}});
  if (!entry.target.empty()) {
    add_name(json, "target", entry.target);
  }
  return json;
}

int run_list(const Options& options) {
  const std::string archive = required_operand(options, "the archive");
  const CallSettings given = call_settings_from(options, Calls::list);
  const bool as_json = options.is_on("json");
  // An archive may have millions, so they are printed as they come.
  std::string text = as_json ? "[" : "";
  std::string_view separator = "\n";
  const auto add = [&](const ArchiveEntry& entry) {
    text += as_json ? std::string(std::exchange(separator, ",\n")) + json_line(json_of(entry))
                    : line_for(entry);
    if (text.size() > 64 * kibibyte) {
      print(std::exchange(text, {}));
    }
  };
  Engine(given.engine).list(archive, given.keys, add);
  print(text + (as_json ? "\n]\n" : ""));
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

Command list_command() {
  return {.name = "list",
          .synopsis = "ARCHIVE KEYS [--json]",
          .summary = "Show an archive's entries, from its index alone",
          .examples = {"counterchain list -k my.key photos.cch"},
          .options = options_of(Calls::list),
          .max_operands = 1,
          .run = run_list};
}

}  // namespace counterchain
