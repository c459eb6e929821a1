#include "coordinator/research/measure/testbed.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/host.hpp"
#include "common/base/text.hpp"
#include "common/crypto/cipher/variants.hpp"
#include "coordinator/pool/first_nodes.hpp"
#include "coordinator/pool/simulated_link.hpp"
#include "coordinator/pool/simulated_pool.hpp"
#include "coordinator/schedule/trial.hpp"

namespace counterchain {
namespace {

bool is_on_this_host(const Node& node) {
  static const std::string ours = boot_id();
  return !ours.empty() && node.machine.boot_id == ours;
}

std::string describe_worker(const Node& node) {
  if (!node.up) {
    return "down";
  }
  const Machine& machine = node.machine;
  std::vector<std::string> kernels;
  for (const CipherKernels& cipher : machine.ciphers) {
    if (!cipher.kernels.empty()) {
      kernels.push_back(fmt::format("{}: {}", cipher.name, cipher.kernels.front()));
    }
  }
  return fmt::format(
      "{}, {} cores, {}version {}, build {}, round trip {:.2f} ms, kernels {}", machine.cpu,
      machine.cores,
      machine.speed == 1 ? "" : fmt::format("emulated at speed {:g}, ", machine.speed),
      machine.version, node.build, 1e3 * node.round_trip_seconds, fmt::join(kernels, ", "));
}

void check_worker(const Node& worker, const Configuration& configuration) {
  const Scheme scheme = configuration.scheme();
  if (std::ranges::count(worker.machine.modes, configuration.mode) == 0) {
    throw Error(Failure::usage,
                fmt::format("the build on {} lacks {}", worker.name, scheme.description()),
                "install this build on every worker");
  }
  if (const std::optional<Error> difference = plugin_difference(worker, scheme.cipher())) {
    throw difference->at(worker.name);
  }
  // A worker lists no variants, so their kernels follow from those of their family.
  const Cipher& cipher = scheme.cipher();
  const std::optional<Variant> variant = variant_of(cipher);
  const std::string_view listed = variant ? variant->family->name : configuration.cipher;
  const auto has_it = [&](const Cipher& here) {
    return std::ranges::count(here.kernels, configuration.kernel, &Kernel::name) != 0;
  };
  // What a variant lacks of those here, it lacks there too.
  const bool may_have_it = !variant || has_it(cipher) || !has_it(*variant->family);
  const auto found = std::ranges::find(worker.machine.ciphers, listed, &CipherKernels::name);
  if (found == worker.machine.ciphers.end() ||
      (configuration.kernel != auto_kernel &&
       (!may_have_it || std::ranges::count(found->kernels, configuration.kernel) == 0))) {
    throw Error(Failure::usage,
                fmt::format("{} has no kernel '{}' on {}", configuration.cipher,
                            printable(configuration.kernel), worker.name),
                "`counterchain status` lists each worker's kernels");
  }
}

}  // namespace

Testbed::Testbed(std::unique_ptr<Pool> pool, JobSettings settings, Json simulated)
    : pool_(std::move(pool)),
      traits_(pool_ ? pool_->traits() : PoolTraits()),
      settings_(std::move(settings)),
      simulated_(std::move(simulated)) {}

unsigned Testbed::nodes_on_this_host(unsigned first) const {
  return traits_.is_remote ? static_cast<unsigned>(std::ranges::count_if(
                                 std::span(pool_->nodes()).first(first), is_on_this_host))
                           : first;
}

Json Testbed::facts() const {
  Json facts{{"placement", pool_ ? traits_.placement : "simulated"}};
  if (pool_) {
    facts.update({{"nodes", std::to_string(nodes())},
                  {"transport", traits_.transport},
                  {"transport_security", traits_.is_encrypted ? "CURVE" : "none"}});
  }
  for (std::size_t node = 0; traits_.is_remote && node < nodes(); ++node) {
    facts["worker " + pool_->nodes()[node].name] = describe_worker(pool_->nodes()[node]);
  }
  if (settings_.task_size != 0) {
    facts["task_size"] = size_name(settings_.task_size);
  }
  facts.update(simulated_);
  return facts;
}

void Testbed::check(const Configuration& configuration) const {
  if (!configuration.simulated() && configuration.nodes > nodes()) {
    throw Error(
        Failure::usage,
        fmt::format("{} are more than the {} given", nodes_name(configuration.nodes), nodes()),
        "add workers, or use --simulate");
  }
  if (configuration.emulated() && (configuration.node_speed > 1 || !has_workers())) {
    throw Error(Failure::usage,
                configuration.node_speed > 1 ? "a worker cannot emulate a faster machine"
                                             : "threads cannot emulate a --node-speed",
                "use --simulate");
  }
  const bool remote = !configuration.simulated() && traits_.is_remote;
  const Scheme scheme = configuration.scheme();
  if (configuration.sealed) {
    scheme.check_for_sealed_files();
  }
  // An emulated task's time comes from this host's kernel. Any output is checked here.
  select_kernel(scheme.cipher(),
                !remote || configuration.emulated() ? configuration.kernel : auto_kernel);
  for (std::size_t node = 0; remote && node < configuration.nodes; ++node) {
    if (pool_->nodes()[node].up) {
      check_worker(pool_->nodes()[node], configuration);
    }
  }
}

std::unique_ptr<Pool> Testbed::pool_for(const Configuration& configuration, NodeCost cost,
                                        bool output_is_unused) {
  if (configuration.simulated()) {
    return make_simulated_pool({configuration.nodes, parse_link_rate(configuration.link),
                                configuration.latency, configuration.node_speed,
                                configuration.full_copy ? configuration.bytes : 0, output_is_unused,
                                cost});
  }
  pool_->emulate(configuration.node_speed, cost);
  return first_nodes(*pool_, configuration.nodes);
}

JobSettings Testbed::settings_for(const Configuration& configuration) const {
  JobSettings settings = settings_;
  if (configuration.simulated()) {
    settings.schedule = simulation_schedule;
  }
  // A slowed task is not late, and a copy of it would keep its node from the next run.
  for (std::size_t node = 0; !configuration.simulated() && node < configuration.nodes; ++node) {
    settings.schedule.duplicate_overdue &= pool_->speed_of(node) == 1;
  }
  // Or else a full link would decide which node is the busiest, and so the compute time.
  settings.schedule.even_shares =
      !configuration.sealed &&
      (configuration.simulated() ? configuration.has_simulated_link() : traits_.is_remote);
  return settings;
}

}  // namespace counterchain
