#include "coordinator/experiment/measure/pool_testbed.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/host.hpp"
#include "common/base/text.hpp"
#include "common/cipher/variants.hpp"
#include "common/program/program.hpp"
#include "coordinator/engine/placement.hpp"
#include "coordinator/pool/first_nodes.hpp"
#include "coordinator/pool/simulated_link.hpp"
#include "coordinator/pool/simulated_pool.hpp"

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

class PoolTestbed final : public Testbed {
 public:
  PoolTestbed(const std::optional<EngineSettings>& engine, std::uint64_t task_size, Facts simulated)
      : settings_(job_settings_from(engine.value_or(EngineSettings()), program_caller())),
        simulated_(std::move(simulated)),
        pool_(engine ? start_pool(*engine, Stragglers::are_waited_for, program_caller()) : nullptr),
        traits_(pool_ ? pool_->traits() : PoolTraits()) {
    settings_.task_size = task_size;
  }

  std::string_view placement() const override { return traits_.placement; }
  unsigned nodes() const override {
    return pool_ ? static_cast<unsigned>(pool_->nodes().size()) : 0;
  }

  unsigned nodes_on_this_host(unsigned first) const override {
    return traits_.is_remote ? static_cast<unsigned>(std::ranges::count_if(
                                   std::span(pool_->nodes()).first(first), is_on_this_host))
                             : first;
  }

  bool can_emulate() const override { return pool_ && !traits_.is_in_process; }

  std::vector<Node> workers() const override {
    return can_emulate() ? pool_->nodes() : std::vector<Node>();
  }

  Facts facts() const override {
    Facts facts{{"placement", pool_ ? std::string(placement()) : "simulated"}};
    if (pool_) {
      facts.insert(facts.end(), {{"nodes", std::to_string(nodes())},
                                 {"transport", std::string(traits_.transport)},
                                 {"transport_security", traits_.is_encrypted ? "CURVE" : "none"}});
    }
    for (std::size_t node = 0; traits_.is_remote && node < nodes(); ++node) {
      facts.emplace_back("worker " + pool_->nodes()[node].name,
                         describe_worker(pool_->nodes()[node]));
    }
    if (settings_.task_size != 0) {
      facts.emplace_back("task_size", size_name(settings_.task_size));
    }
    std::ranges::copy(simulated_, std::back_inserter(facts));
    return facts;
  }

  void check(const Configuration& configuration) const override {
    if (!configuration.simulated() && configuration.nodes > nodes()) {
      throw Error(
          Failure::usage,
          fmt::format("{} are more than the {} given", nodes_name(configuration.nodes), nodes()),
          "add workers, or use --simulate");
    }
    const bool emulated = !configuration.simulated() && configuration.node_speed != 1;
    if (emulated && (configuration.node_speed > 1 || !can_emulate())) {
      throw Error(Failure::usage,
                  configuration.node_speed > 1 ? "a worker cannot emulate a faster machine"
                                               : "threads cannot emulate a --node-speed",
                  "use --simulate");
    }
    const bool remote = !configuration.simulated() && traits_.is_remote;
    // An emulated task's time comes from this host's kernel.
    if (!remote || emulated) {
      select_kernel(configuration.scheme().cipher(), configuration.kernel);
    }
    for (std::size_t node = 0; remote && node < configuration.nodes; ++node) {
      if (pool_->nodes()[node].up && !has_scheme(node, configuration)) {
        throw Error(Failure::usage,
                    fmt::format("the build on {} lacks {}", pool_->nodes()[node].name,
                                configuration.scheme().description()),
                    "install this build on every worker");
      }
      if (pool_->nodes()[node].up && !has_kernel(node, configuration)) {
        throw Error(Failure::usage,
                    fmt::format("{} has no kernel '{}' on {}", configuration.cipher,
                                printable(configuration.kernel), pool_->nodes()[node].name),
                    "`counterchain status` lists each worker's kernels");
      }
    }
  }

  std::unique_ptr<Pool> pool_for(const Configuration& configuration,
                                 bool output_is_unused) override {
    if (configuration.simulated()) {
      return make_simulated_pool({configuration.nodes, parse_link_rate(configuration.link),
                                  configuration.latency, configuration.node_speed,
                                  configuration.full_copy ? configuration.bytes : 0,
                                  output_is_unused});
    }
    pool_->emulate(configuration.node_speed);
    return first_nodes(*pool_, configuration.nodes);
  }

  JobSettings settings_for(const Configuration& configuration) const override {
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

 private:
  bool has_scheme(std::size_t node, const Configuration& configuration) const {
    return std::ranges::count(pool_->nodes()[node].machine.modes, configuration.mode) != 0;
  }

  bool has_kernel(std::size_t node, const Configuration& configuration) const {
    // A worker lists no variants, so their kernels follow from those of their family.
    const std::optional<Variant> variant = variant_of(configuration.scheme().cipher());
    const std::string_view listed = variant ? variant->family->name : configuration.cipher;
    const bool may_have_it = listed == configuration.cipher ||
                             variant->family->variants.have_every_kernel ||
                             configuration.kernel == scalar_kernel;
    return std::ranges::any_of(
        pool_->nodes()[node].machine.ciphers, [&](const CipherKernels& cipher) {
          return cipher.name == listed &&
                 (configuration.kernel == auto_kernel ||
                  (may_have_it && std::ranges::count(cipher.kernels, configuration.kernel) != 0));
        });
  }

  JobSettings settings_;
  Facts simulated_;
  // Null under --simulate.
  std::unique_ptr<Pool> pool_;
  PoolTraits traits_;
};

}  // namespace

std::unique_ptr<Testbed> make_testbed(const std::optional<EngineSettings>& engine,
                                      std::uint64_t task_size, Testbed::Facts simulated) {
  return std::make_unique<PoolTestbed>(engine, task_size, std::move(simulated));
}

}  // namespace counterchain
