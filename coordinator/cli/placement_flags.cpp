#include "coordinator/cli/placement_flags.hpp"

#include "common/base/host.hpp"

namespace counterchain {

std::vector<std::string_view> placement_flags() {
  return {"threads", "local", "ssh", "slurm", "cluster", "workers"};
}

std::string_view placement_from(const Options& options) {
  const std::string_view flag = options.one_of(placement_flags());
  return flag.empty() ? "threads" : flag;
}

unsigned threads_from(const Options& options) {
  return static_cast<unsigned>(options.count("threads", 1, max_threads, default_threads()));
}

std::optional<std::uint64_t> task_size_from(const Options& options) {
  const std::optional<std::uint64_t> size = options.size("task-size");
  if (size) {
    check_task_size(*size);
  }
  return size;
}

bool slows_workers(const Options& options) {
  return options.on_command_line("node-speed") && !options.is_on("simulate") &&
         placement_from(options) != "threads";
}

EngineSettings workers_from(const Options& options) {
  EngineSettings settings = call_settings_from(options, Calls::measure).engine;
  check_settings(settings);
  return settings;
}

}  // namespace counterchain
