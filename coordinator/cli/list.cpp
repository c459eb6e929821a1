#include <fmt/chrono.h>

#include "common/base/letters.hpp"
#include "common/program/program.hpp"
#include "coordinator/cli/transfer.hpp"
#include "coordinator/report/json.hpp"

namespace counterchain {
namespace {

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
