#include "coordinator/engine/placement.hpp"

#include <fmt/core.h>

#include <cmath>

#include "common/base/host.hpp"
#include "common/base/key_text.hpp"
#include "common/base/names.hpp"
#include "common/base/text.hpp"
#include "common/base/units.hpp"
#include "common/task/pace.hpp"
#include "coordinator/pool/thread_pool.hpp"

namespace counterchain {
namespace {

void refuse_if(bool wrong, const Phrase& cause, const Phrase& hint = {}) {
  if (wrong) {
    throw Error(Failure::usage, cause, hint);
  }
}

template <typename Number>
void check_range(const Setting& setting, std::optional<Number> value, Number least, Number most) {
  refuse_if(value && !(*value >= least && *value <= most),
            {"{} must be from {}", setting, fmt::format("{} to {}", least, most)});
}

// For the workers that we start.
std::string share_of(const Placement& where) {
  refuse_if(!where.shared.empty() && !std::filesystem::is_directory(where.shared),
            {"{} {} is not a directory", Setting{"shared"}, where.shared.string()});
  return where.shared.empty() ? "" : std::filesystem::absolute(where.shared);
}

// What they get on any placement.
std::vector<std::string> flags_for_workers(const EngineSettings& settings) {
  std::vector<std::string> flags;
  if (const std::string share = share_of(settings.placement); !share.empty()) {
    flags.push_back("--share=" + share);
  }
  for (const std::filesystem::path& plugin : settings.plugins) {
    flags.push_back("--plugin=" + plugin.string());
  }
  return flags;
}

std::vector<Launch> launches_for(const EngineSettings& settings,
                                 const std::vector<std::string>& flags) {
  const Placement& where = settings.placement;
  const WorkerCommand worker{
      .program = where.worker_program.value_or(where.installed_worker),
      .other_program = where.worker_program ? "" : where.installed_worker.filename(),
      .flags = flags,
      .timeout_seconds = settings.timeout_seconds};
  return where.ssh ? ssh_launches(*where.ssh, where.ssh_command.value_or("ssh"), worker)
                   : slurm_launches(worker);
}

}  // namespace

void check_settings(const EngineSettings& settings) {
  const Placement& where = settings.placement;
  const std::array given{where.threads.has_value(), where.local.has_value(),
                         where.ssh.has_value(),     where.slurm,
                         where.cluster.has_value(), where.workers.has_value()};
  const Setting local{"local"};
  const Setting ssh{"ssh"};
  const Setting slurm{"slurm"};
  const Setting cluster{"cluster"};
  const Setting workers{"workers"};
  const Setting insecure{"insecure"};
  refuse_if(std::ranges::count(given, true) > 1,
            {"give only one of {}, {}, {}, {}, {} and {}", Setting{"threads"}, local, ssh, slurm,
             cluster, workers});
  check_range<unsigned>({"threads"}, where.threads, 1, max_threads);
  check_range<unsigned>(local, where.local, 1, max_local_workers);
  refuse_if(where.workers && !where.insecure,
            {"{} sends keys and data in the clear, so it needs {}", workers, insecure},
            {"use {} for encrypted links", Setting{"cluster", "FILE"}});
  refuse_if(where.cluster && where.insecure,
            {"{} goes with {}; {} always uses keys", insecure, workers, cluster});
  refuse_if(is_launched(where) && where.insecure,
            {"{} goes with {}; {} and {} always use keys", insecure, workers, ssh, slurm});
  refuse_if(where.ssh_command && !where.ssh, {"{} needs {}", Setting{"ssh-command"}, ssh});
  refuse_if(where.ssh_command && trimmed(*where.ssh_command).empty(),
            {"{} is empty", Setting{"ssh-command"}});
  refuse_if(where.worker_program == "", {"{} is empty", Setting{"worker-program"}});
  refuse_if(!where.shared.empty() && !is_remote(where) && !where.local,
            {"{} needs workers: {}, {}, {}, {} or {}", Setting{"shared"}, local, ssh, slurm,
             cluster, workers});
  refuse_if(where.node_speed && !where.local,
            {"{} needs {}; a remote worker takes --speed", Setting{"node-speed"}, local});
  check_range({"node-speed"}, where.node_speed, least_node_speed, 1.0);
  refuse_if(std::isnan(settings.timeout_seconds) || settings.timeout_seconds <= 0,
            {"{} must be more than zero", Setting{"timeout"}});
  if (is_launched(where)) {
    launches_for(settings, {});
  }
}

void check_task_size(std::uint64_t size) {
  constexpr std::uint64_t most = max_task_size / 2;
  refuse_if(size == 0 || size > most,
            {"{} must be from 1 B to {}", Setting{"task-size"}, format_size(most)});
}

JobSettings job_settings_from(const EngineSettings& settings, const Caller& caller) {
  return {.kernel = kernel_named(settings.kernel),
          .schedule = {.timeout_seconds = settings.timeout_seconds, .recheck = settings.recheck},
          .caller = caller};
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

std::unique_ptr<RemotePool> dial_workers(const EngineSettings& settings, Stragglers stragglers,
                                         const Caller& caller) {
  const Placement& placement = settings.placement;
  if (is_launched(placement)) {
    return launch_workers(launches_for(settings, flags_for_workers(settings)),
                          settings.timeout_seconds, stragglers, caller);
  }
  if (placement.workers) {
    return std::make_unique<RemotePool>(parse_worker_list(*placement.workers), Secret(), caller);
  }
  const std::vector<WorkerAddress> workers = read_cluster_file(*placement.cluster);
  refuse_if(!placement.node_key, {"{} needs {}", Setting{"cluster"}, Setting{"node-key", "FILE"}},
            {"make one with {}, and add FILE.pub to each worker's --allow file",
             Subcommand{"keygen", {{"node"}, {"o", "FILE"}}}});
  return std::make_unique<RemotePool>(workers, load_node_key(*placement.node_key, caller), caller);
}

std::unique_ptr<Pool> start_pool(const EngineSettings& settings, Stragglers stragglers,
                                 const Caller& caller) {
  const Placement& where = settings.placement;
  if (is_remote(where)) {
    auto pool = dial_workers(settings, stragglers, caller);
    pool->require_a_worker(settings.timeout_seconds, stragglers);
    return pool;
  }
  if (where.local) {
    auto pool =
        start_local_workers(where.worker_program.value_or(where.installed_worker), *where.local,
                            flags_for_workers(settings), settings.timeout_seconds, caller);
    pool->emulate(where.node_speed.value_or(1), NodeCost::like_this_host);
    return pool;
  }
  return make_thread_pool(where.threads.value_or(default_threads()), caller);
}

}  // namespace counterchain
