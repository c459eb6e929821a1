#include "coordinator/cli/placement_flags.hpp"

#include "common/base/host.hpp"
#include "common/base/units.hpp"
#include "common/program/log.hpp"
#include "common/task/pace.hpp"
#include "coordinator/pool/local_workers.hpp"

namespace counterchain {

OptionGroup remote_options() {
  return {
      "Workers",
      {{"ssh", "[USER@]HOST,...", "start a worker on each host, such as 'node[1-8]', through ssh"},
       {"ssh-command", "COMMAND", "run this in place of ssh, such as 'ssh -F FILE'"},
       {"slurm", "", "start a worker on each node of this Slurm allocation"},
       {"worker-program", "PATH",
        "the worker to start (default: the one beside this program, or else on the host's PATH)"},
       {"cluster", "FILE", "use the workers in the file, with keys"},
       {"node-key", "FILE", "this coordinator's secret key, for --cluster"},
       {"workers", "HOST:PORT,...", "use these workers, without keys; needs --insecure"},
       {"insecure", "", "let keys and data cross the network in the clear"},
       {"timeout", "SECONDS", "give up after this long without progress (default: 30)"}}};
}

OptionGroup placement_options() {
  OptionGroup group = remote_options();
  group.title = "Placement (one of --threads, --local, --ssh, --slurm, --cluster and --workers)";
  group.options.insert(
      group.options.begin(),
      {threads_option, {"local", "N", "start N one-thread worker processes on this host"}});
  return group;
}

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
  EngineSettings settings{.notify = log::notice};
  if (options.has("timeout")) {
    settings.timeout_seconds = parse_seconds(options.text("timeout"), "--timeout");
  }
  Placement& placement = settings.placement;
  const std::string_view flag = placement_from(options);
  if (flag == "local") {
    placement.local = static_cast<unsigned>(options.count("local", 1, max_local_workers, 1));
  } else if (flag == "ssh") {
    placement.ssh = options.text("ssh");
  } else if (flag == "slurm") {
    placement.slurm = true;
  } else if (flag == "cluster") {
    placement.cluster = options.text("cluster");
    if (options.has("node-key")) {
      placement.node_key = options.text("node-key");
    }
  } else if (flag == "workers") {
    placement.workers = options.text("workers");
    placement.insecure = options.is_on("insecure");
  } else if (options.has("threads")) {
    placement.threads = threads_from(options);
  }
  if (placement.cluster || is_launched(placement)) {
    placement.insecure = options.on_command_line("insecure");
  }
  if (placement.ssh ? options.has("ssh-command") : options.on_command_line("ssh-command")) {
    placement.ssh_command = options.text("ssh-command");
  }
  if (placement.local || is_launched(placement)) {
    placement.installed_worker =
        std::filesystem::read_symlink("/proc/self/exe").parent_path() / "counterchain-worker";
    // A config file's is a path on other hosts.
    if (placement.local ? options.on_command_line("worker-program")
                        : options.has("worker-program")) {
      placement.worker_program = options.text("worker-program");
    }
  } else {
    options.refuse({"worker-program"}, "needs --local, --ssh or --slurm");
  }
  check_settings(settings);
  return settings;
}

EngineSettings engine_settings_from(const Options& options) {
  EngineSettings settings = workers_from(options);
  settings.kernel = options.text("kernel", auto_kernel);
  settings.recheck = options.is_on("recheck");
  if (is_remote(settings.placement) || options.on_command_line("shared")) {
    settings.placement.shared = options.text("shared");
  }
  if (options.on_command_line("node-speed")) {
    settings.placement.node_speed =
        parse_factor(options.text("node-speed"), "--node-speed", least_node_speed, 1);
  }
  return settings;
}

}  // namespace counterchain
