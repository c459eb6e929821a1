#include "coordinator/cli/listings.hpp"

#include <fmt/chrono.h>

#include "common/base/letters.hpp"
#include "common/base/units.hpp"
#include "common/program/program.hpp"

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

}  // namespace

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

std::string line_for(const Snapshot& snapshot) {
  if (!snapshot.problem.empty()) {
    return snapshot.id + "  cannot be read\n";
  }
  return fmt::format(
      "{}  {}  {:>8} {:<5}  {:>10}  {:>10} stored  {}{}{}\n", snapshot.id,
      time_text(snapshot.time, false), snapshot.files, snapshot.files == 1 ? "file" : "files",
      format_size(snapshot.bytes), format_size(snapshot.bytes_stored),
      snapshot.source.empty() ? "(from format 1)"
                              : escaped_text(snapshot.host + ":" + snapshot.source),
      snapshot.files_failed == 0 ? "" : fmt::format("  ({} failed)", snapshot.files_failed),
      snapshot.proven ? "" : "  (unproven)");
}

Json json_of(const Snapshot& snapshot) {
  if (!snapshot.problem.empty()) {
    return {{"id", snapshot.id}, {"error", snapshot.problem}};
  }
  Json json{{"id", snapshot.id}, {"time", time_text(snapshot.time, true)}};
  add_name(json, "host", snapshot.host);
  add_name(json, "source", snapshot.source);
  json.update({{"files", snapshot.files},
               {"bytes", snapshot.bytes},
               {"bytes_stored", snapshot.bytes_stored},
               {"files_failed", snapshot.files_failed},
               {"proven", snapshot.proven}});
  return json;
}

std::string line_for(const ArchiveChange& difference) {
  return fmt::format(
      "{:<7} {}{}\n", difference.change, escaped_text(difference.path),
      difference.what.empty() ? "" : fmt::format("  ({})", fmt::join(difference.what, ", ")));
}

Json json_of(const ArchiveChange& difference) {
  Json json;
  add_name(json, "path", difference.path);
  json["change"] = difference.change;
  if (!difference.what.empty()) {
    json["what"] = difference.what;
  }
  return json;
}

void ListPrinter::add(const std::string& text) {
  text_ += text;
  if (text_.size() > 64 * kibibyte) {
    print(std::exchange(text_, {}));
  }
}

void ListPrinter::finish() {
  if (as_json_ || !text_.empty()) {
    print(text_ + (as_json_ ? "\n]\n" : ""));
  }
}

std::string required_operand(const Options& options, std::string_view what) {
  if (options.operands().empty()) {
    throw Error(Failure::usage, fmt::format("name {}", what));
  }
  return options.operands()[0];
}

}  // namespace counterchain
