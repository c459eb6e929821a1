#include <fmt/core.h>

#include "common/base/letters.hpp"
#include "common/base/units.hpp"
#include "common/program/log.hpp"
#include "common/program/program.hpp"
#include "coordinator/cli/job_reporter.hpp"
#include "coordinator/engine/keys.hpp"
#include "coordinator/research/report/json.hpp"

namespace counterchain {
namespace {

Json json_of(const Damage& damage, bool in_archive) {
  if (!in_archive) {
    return {{"offset", damage.offset},
            {"length", damage.length},
            {"first_segment", damage.first_segment},
            {"segments", damage.segments},
            {"cause", name_of(damage.cause)}};
  }
  Json json{{"path", nullptr},         {"offset", damage.offset},
            {"length", damage.length}, {"cause", name_of(damage.cause)},
            {"detail", damage.detail}, {"snapshots", damage.snapshots()}};
  if (!damage.path.empty()) {
    add_name(json, "path", damage.path);
  }
  return json;
}

Json json_of(const Report& report) {
  Json json{
      {"intact", report.damage.empty()}, {"segments", report.segments}, {"damaged", Json::array()}};
  for (const Damage& damage : report.damage) {
    json["damaged"].push_back(json_of(damage, report.is_archive));
  }
  return json;
}

// With several inputs, each has one line of JSON.
void print_line(const std::string& path, const Json& fields) {
  Json json;
  add_name(json, "name", path);
  json.update(fields);
  print(json_line(json) + "\n");
}

void print_findings(const Options& options, const std::string& path, const Report& report) {
  const bool is_alone = options.operands().size() <= 1;
  if (!options.is_on("json")) {
    for (const Damage& damage : report.damage) {
      print("damage: " + visible_text((is_alone ? "" : path + ": ") + describe(damage)) + "\n");
    }
  } else if (is_alone) {
    print(json_text(json_of(report)));
  } else {
    print_line(path, json_of(report));
  }
}

void conclude(const std::string& path, const Report& report) {
  if (!report.damage.empty()) {
    throw Error(
        Failure::damaged, source_name(path) + " is damaged",
        report.is_archive
            ? "`extract` restores all that is intact, and docs/backups.md says how to repair it"
            : "`decrypt --salvage` recovers the intact segments");
  }
  const std::uint64_t count = report.is_archive ? report.files : report.segments;
  log::info(fmt::format("{} is intact ({})", source_name(path),
                        counted(count, report.is_archive ? "file" : "segment")));
}

// Goes on after one has failed, and returns the exit code of the first.
int run_verify(const Options& options) {
  const CallSettings given = call_settings_from(options, Calls::verify);
  JobReporter reporter(options);
  Engine engine(given.engine, reporter.hooks());
  std::optional<Report> report;
  const auto verify = [&](const std::string& path, const Keys& keys) {
    report.reset();
    report = given.snapshot
                 ? engine.verify_snapshot(path, *given.snapshot, keys, reporter.control())
                 : engine.verify(source_at(path), keys, reporter.control());
    reporter.conclude(*report);
    print_findings(options, path, *report);
    conclude(path, *report);
  };
  if (options.operands().size() <= 1) {
    verify(input_path(options), given.keys);
    return 0;
  }
  const Keys keys = KeyLoader(program_caller()).for_many_jobs(given.keys);
  int exit_code = 0;
  for (const std::string& path : options.operands()) {
    try {
      verify(path, keys);
    } catch (const Error& error) {
      if (!report && options.is_on("json")) {
        print_line(path, {{"intact", false}, {"error", error.what()}});
      }
      log::error(report ? error.what() : error.at(path).what(), error.hint());
      exit_code = exit_code == 0 ? static_cast<int>(error.failure()) : exit_code;
    }
  }
  return exit_code;
}

}  // namespace

Command verify_command() {
  return {.name = "verify",
          .synopsis = "[IN...] -k KEY [FLAGS]",
          .summary = "Check all of a sealed file or an archive, and report any damage",
          .examples = {"counterchain verify -k my.key data.tar.cch photos.cch"},
          .everyday = {"key", "ask-passphrase", "snapshot", "json", "progress"},
          .options = options_of(Calls::verify),
          .max_operands = SIZE_MAX,
          .takes_many_inputs = true,
          .run = run_verify};
}

}  // namespace counterchain
