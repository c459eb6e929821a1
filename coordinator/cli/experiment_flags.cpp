#include "coordinator/cli/experiment_flags.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.hpp"
#include "common/base/units.hpp"
#include "common/program/program.hpp"
#include "common/task/pace.hpp"
#include "coordinator/cli/placement_flags.hpp"
#include "coordinator/experiment/measure/configuration.hpp"
#include "coordinator/experiment/measure/pool_testbed.hpp"
#include "coordinator/job/output.hpp"

namespace counterchain {

report::Directory results_directory(const Options& options, std::string_view usual_path,
                                    const std::vector<std::string>& inputs, Resumption resumption) {
  const std::string path = options.text("output", usual_path);
  refuse_remote_name(path);
  if (path == "-") {
    throw Error(Failure::usage, "the results are several files, so -o must name a directory");
  }
  report::Directory directory(path);
  const std::vector<std::filesystem::path> earlier = directory.results();
  for (const std::filesystem::path& file : earlier) {
    if (std::ranges::any_of(inputs, [&](const std::string& input) {
          std::error_code missing;
          return std::filesystem::equivalent(file, input == "-" ? "/dev/stdin" : input, missing);
        })) {
      throw Error(Failure::usage,
                  fmt::format("the results would replace the input, {}", printable(file.string())),
                  "name another directory with -o");
    }
  }
  if (!earlier.empty() && resumption != Resumption::asked && !options.is_on("force")) {
    throw Error(Failure::usage,
                fmt::format("{} already holds results or plots, such as {}", printable(path),
                            printable(earlier.front().lexically_relative(path).string())),
                fmt::format("name another directory with -o, or add --force to replace them{}",
                            resumption == Resumption::possible ? " or --resume to go on" : ""));
  }
  return directory;
}

std::uint64_t seed_from(const Options& options) {
  return options.count("seed", 0, std::numeric_limits<std::uint64_t>::max(), 1);
}

unsigned repeats_from(const Options& options, unsigned otherwise) {
  return static_cast<unsigned>(options.count("repeat", 1, most_repeats, otherwise));
}

double latency_named(std::string_view text) {
  const double seconds = parse_seconds(text, "--latency");
  // No network is as fast as a smaller number of milliseconds.
  if (seconds >= 0.01 && parse_quantity(text, "--latency").unit.empty()) {
    throw Error(Failure::usage, fmt::format("--latency '{}' could mean two things", seconds),
                fmt::format("write {0}ms or {0}s", seconds));
  }
  return seconds;
}

std::string link_asked_for(std::string_view text) {
  require_plain_point(text, "--link");
  return link_named(text);
}

double node_speed_named(std::string_view text) {
  require_plain_point(text, "--node-speed");
  return parse_factor(text, "--node-speed", least_node_speed, 1 / least_node_speed);
}

std::unique_ptr<Testbed> testbed_from(const Options& options, unsigned usual_threads) {
  const bool simulates = options.is_on("simulate");
  if (simulates) {
    options.refuse(placement_flags(), "cannot be used with --simulate");
  }
  // A config file's workers are not looked at then.
  EngineSettings workers = simulates ? EngineSettings() : workers_from(options);
  if (!simulates && placement_from(options) == "threads" && !workers.placement.threads) {
    workers.placement.threads = usual_threads;
  }
  return make_testbed(
      simulates ? std::nullopt : std::optional(workers), task_size_from(options).value_or(0),
      {{"simulated_latency", options.text("latency", "0.2 ms")},
       {"simulated_node_speed", options.text("node-speed", "1, unless a row says otherwise")}});
}

}  // namespace counterchain
