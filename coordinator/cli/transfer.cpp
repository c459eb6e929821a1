#include "coordinator/cli/transfer.hpp"

#include <unistd.h>

#include "common/program/log.hpp"
#include "coordinator/cli/command.hpp"
#include "coordinator/cli/placement_flags.hpp"
#include "coordinator/cli/spectator.hpp"

namespace counterchain {

OptionGroup transfer_options() {
  return {"Output and work",
          {{"output", "OUT", "where to write (default: stdout)", 'o'},
           force_option,
           {"stats", "FILE", "write what each worker did, as JSON"},
           trace_option,
           kernel_option,
           task_size_option,
           {"node-speed", "FACTOR",
            "have --local workers emulate machines this many times as fast, at most 1"},
           recheck_option,
           {"shared", "DIR",
            "this host's mount of the workers' --share; they then read and write the files "
            "themselves"}}};
}

Source source_from(const Options& options) {
  const std::string_view flag = from_command_option.name;
  if (!options.operands().empty()) {
    options.refuse({flag}, "takes the place of IN, so give only one of them");
  } else if (options.has(flag)) {
    if (struct stat input{}; !options.on_command_line(flag) && fstat(STDIN_FILENO, &input) == 0 &&
                             !S_ISCHR(input.st_mode)) {
      log::warning("the input is the config file's from-command, and not stdin");
    }
    return Source::command(options.text(flag));
  }
  const std::string path = input_path(options);
  return path == "-" ? Source::descriptor(STDIN_FILENO, source_name(options)) : Source::file(path);
}

std::string source_name(const Options& options) {
  return input_path(options) == "-" ? "stdin" : input_path(options);
}

Sink sink_from(const Options& options) {
  const std::string path = options.text("output", "-");
  return path == "-" ? Sink::descriptor(STDOUT_FILENO, "stdout")
                     : Sink::file(path, options.is_on("force"));
}

Report run_job(const Options& options, const std::function<Report(Engine&, const Control&)>& call) {
  Spectator spectator(options);
  Engine engine(engine_settings_from(options), spectator.front_end());
  Report report = call(engine, spectator.control());
  spectator.conclude(report);
  return report;
}

}  // namespace counterchain
