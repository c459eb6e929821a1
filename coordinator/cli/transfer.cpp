#include "coordinator/cli/transfer.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "common/base/file.hpp"
#include "common/program/log.hpp"
#include "coordinator/cli/spectator.hpp"

namespace counterchain {

namespace {

// cron gives a pipe that has ended.
bool stdin_may_have_data() {
  const File input = File::duplicate(STDIN_FILENO, "stdin");
  std::uint8_t byte = 0;
  return !S_ISCHR(input.status().st_mode) && input.read_within({&byte, 1}, 1) != 0U;
}

}  // namespace

Source source_from(const Options& options) {
  const std::string_view flag = "from-command";
  if (!options.operands().empty()) {
    options.refuse({flag}, "takes the place of IN, so give only one of them");
  } else if (options.has(flag)) {
    if (!options.on_command_line(flag) && stdin_may_have_data()) {
      throw Error(Failure::usage, "the input could be stdin, or the config file's from-command",
                  "name stdin as -, or add </dev/null to run the command");
    }
    return Source::command(options.text(flag));
  }
  return source_at(input_path(options));
}

Source source_at(const std::string& path) {
  return path == "-" ? Source::descriptor(STDIN_FILENO, source_name(path)) : Source::file(path);
}

std::string source_name(const std::string& path) { return path == "-" ? "stdin" : path; }

std::string required_operand(const Options& options, std::string_view what) {
  if (options.operands().empty()) {
    throw Error(Failure::usage, fmt::format("name {}", what));
  }
  return options.operands()[0];
}

Sink sink_from(const Options& options) {
  const std::string path = options.text("output", "-");
  return path == "-" ? Sink::descriptor(STDOUT_FILENO, "stdout")
                     : Sink::file(path, options.is_on("force"));
}

std::string output_directory(const Options& options, std::string_view what) {
  if (options.text("output", "-") == "-") {
    throw Error(Failure::usage, fmt::format("name {} with -o; it cannot be stdout", what));
  }
  return options.text("output");
}

Report run_job(const Options& options, const EngineSettings& settings,
               const std::function<Report(Engine&, const Control&)>& call) {
  Spectator spectator(options);
  const auto conclude = [&](const Report& report) {
    spectator.conclude(report);
    for (const Damage& damage : report.damage) {
      log::damage(describe(damage));
    }
    return report;
  };
  Engine engine(settings, spectator.front_end());
  try {
    return conclude(call(engine, spectator.control()));
  } catch (const IncompleteError& error) {
    conclude(error.report());
    throw;
  }
}

}  // namespace counterchain
