#include "coordinator/cli/placement_flags.hpp"

#include "common/base/host.hpp"
#include "common/base/names.hpp"
#include "common/base/text.hpp"
#include "common/base/units.hpp"
#include "common/program/program.hpp"
#include "common/task/pace.hpp"
#include "coordinator/pool/local_workers.hpp"
#include "coordinator/pool/thread_pool.hpp"

namespace counterchain {
namespace {

std::unique_ptr<RemotePool> local_pool_from(const Options& options) {
  return start_local_workers(static_cast<unsigned>(options.count("local", 1, max_local_workers, 1)),
                             timeout_from(options));
}

}  // namespace

OptionGroup remote_options() {
  return {"Workers",
          {{"cluster", "FILE", "use the workers in the file, with keys"},
           {"node-key", "FILE", "this coordinator's secret key, for --cluster"},
           {"workers", "HOST:PORT,...", "use these workers, without keys; needs --insecure"},
           {"insecure", "", "let keys and data cross the network in the clear"},
           {"timeout", "SECONDS", "give up after this long without progress (default: 30)"}}};
}

OptionGroup placement_options() {
  OptionGroup group = remote_options();
  group.title = "Placement (one of --threads, --local, --cluster and --workers)";
  group.options.insert(
      group.options.begin(),
      {threads_option, {"local", "N", "start N one-thread worker processes on this host"}});
  return group;
}

std::string_view placement_from(const Options& options) {
  const std::string_view flag = options.one_of({"threads", "local", "cluster", "workers"});
  return flag.empty() ? "threads" : flag;
}

bool is_remote(const Options& options) {
  return placement_from(options) == "cluster" || placement_from(options) == "workers";
}

double timeout_from(const Options& options) {
  const double seconds = options.has("timeout")
                             ? parse_seconds(options.text("timeout"), "--timeout")
                             : ScheduleSettings().timeout_seconds;
  if (seconds <= 0) {
    throw Error(Failure::usage, "--timeout must be more than zero");
  }
  return seconds;
}

unsigned threads_from(const Options& options) {
  return static_cast<unsigned>(options.count("threads", 1, max_threads, available_cores()));
}

std::uint64_t task_size_from(const Options& options) {
  constexpr std::uint64_t most = max_task_size / 2;
  const std::optional<std::uint64_t> size = options.size("task-size");
  if (size && (*size == 0 || *size > most)) {
    throw Error(Failure::usage, "--task-size must be from 1 B to " + format_size(most));
  }
  return size.value_or(0);
}

bool slows_workers(const Options& options) {
  return options.on_command_line("node-speed") && !options.is_on("simulate") &&
         placement_from(options) != "threads";
}

std::string kernel_named(std::string_view text) {
  for (const Cipher& cipher : ciphers()) {
    for (const Kernel& kernel : cipher.kernels) {
      if (same_name(text, kernel.name)) {
        return std::string(kernel.name);
      }
    }
  }
  return printable(same_name(text, auto_kernel) ? auto_kernel : text);
}

std::unique_ptr<RemotePool> remote_pool_from(const Options& options) {
  if (placement_from(options) == "workers") {
    if (!options.is_on("insecure")) {
      throw Error(Failure::usage,
                  "--workers sends keys and data in the clear, so it needs --insecure",
                  "use --cluster FILE for encrypted links");
    }
    return std::make_unique<RemotePool>(parse_worker_list(options.text("workers")), Secret());
  }
  options.refuse({"insecure"}, "goes with --workers; --cluster always uses keys");
  const std::vector<WorkerAddress> workers = read_cluster_file(options.text("cluster"));
  if (!options.has("node-key")) {
    throw Error(Failure::usage, "--cluster needs --node-key FILE",
                "make one with `counterchain keygen --node -o FILE`, and add FILE.pub to each "
                "worker's --allow file");
  }
  return std::make_unique<RemotePool>(
      workers, load_secret_key(KeyKind::node_secret, options.text("node-key")));
}

std::unique_ptr<Pool> pool_from(const Options& options, Stragglers stragglers) {
  if (is_remote(options)) {
    auto pool = remote_pool_from(options);
    pool->require_a_worker(timeout_from(options), stragglers);
    return pool;
  }
  if (placement_from(options) == "local") {
    return local_pool_from(options);
  }
  return make_thread_pool(threads_from(options));
}

std::unique_ptr<Pool> job_pool_from(const Options& options) {
  if (placement_from(options) != "local" || !slows_workers(options)) {
    options.refuse({"node-speed"}, "needs --local; a remote worker takes --speed");
    return pool_from(options, Stragglers::join_later);
  }
  const double speed =
      parse_factor(options.text("node-speed"), "--node-speed", least_node_speed, 1);
  std::unique_ptr<RemotePool> pool = local_pool_from(options);
  pool->emulate(speed);
  return pool;
}

JobSettings job_settings_from(const Options& options, const Scheme& scheme) {
  JobSettings settings{
      .kernel = kernel_named(options.text("kernel", auto_kernel)),
      .schedule = {.timeout_seconds = timeout_from(options), .recheck = options.is_on("recheck")},
      .task_size = task_size_from(options)};
  if (!is_remote(options)) {
    options.refuse({"shared"}, "needs remote workers: --cluster or --workers");
    // A remote worker may have a kernel that this CPU lacks, and answers for itself.
    select_kernel(scheme.cipher(), settings.kernel);
  } else if (!options.is_on("raw")) {
    settings.shared_directory = options.text("shared");
  }
  return settings;
}

}  // namespace counterchain
