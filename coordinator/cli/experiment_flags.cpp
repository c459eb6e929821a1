#include "coordinator/cli/experiment_flags.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.hpp"
#include "common/base/units.hpp"
#include "common/task/pace.hpp"
#include "coordinator/experiment/measure/configuration.hpp"

namespace counterchain {

report::Directory results_directory(const Options& options, std::string_view usual_path,
                                    const std::vector<std::string>& inputs, Resumption resumption) {
  const std::string path = options.text("output", usual_path);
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

double latency_named(std::string_view text) { return parse_seconds(text, "--latency"); }

double node_speed_named(std::string_view text) {
  return parse_factor(text, "--node-speed", least_node_speed, 1 / least_node_speed);
}

}  // namespace counterchain
