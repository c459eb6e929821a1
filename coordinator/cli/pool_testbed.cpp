#include "coordinator/cli/pool_testbed.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/text.hpp"
#include "common/base/units.hpp"
#include "coordinator/cli/placement_flags.hpp"
#include "coordinator/pool/first_nodes.hpp"
#include "coordinator/pool/simulated_link.hpp"
#include "coordinator/pool/simulated_pool.hpp"
#include "coordinator/pool/thread_pool.hpp"

namespace counterchain {
namespace {

SimulatedLan lan_from(const Options& options) {
  SimulatedLan lan;
  if (options.has("latency")) {
    lan.latency_seconds = parse_seconds(options.text("latency"), "--latency");
  }
  const auto [speed, unit] = parse_quantity(options.text("node-speed", "1"), "--node-speed");
  if (!unit.empty() || speed < 1e-6 || speed > 1e6) {
    throw Error(Failure::usage, "--node-speed must be a number from 0.000001 to 1000000",
                "0.5 makes each node half as fast as this host");
  }
  lan.node_speed = static_cast<double>(speed);
  return lan;
}

std::unique_ptr<Pool> real_pool_from(const Options& options, unsigned usual_threads) {
  if (options.is_on("simulate")) {
    options.refuse({"threads", "local", "cluster", "workers"}, "cannot be used with --simulate");
    return nullptr;
  }
  return placement_from(options) == "threads" && !options.has("threads")
             ? make_thread_pool(usual_threads)
             : pool_from(options);
}

bool is_loopback(const Node& node) {
  return node.name.starts_with("127.") || node.name.starts_with("localhost:") ||
         node.name.starts_with("[::1]");
}

class PoolTestbed final : public Testbed {
 public:
  PoolTestbed(const Options& options, unsigned usual_threads)
      : lan_(lan_from(options)),
        timeout_(timeout_from(options)),
        pool_(real_pool_from(options, usual_threads)),
        remote_(is_remote(options) ? dynamic_cast<const RemotePool*>(pool_.get()) : nullptr) {}

  std::string_view placement() const override { return pool_ ? pool_->traits().placement : ""; }
  unsigned nodes() const override {
    return pool_ ? static_cast<unsigned>(pool_->nodes().size()) : 0;
  }

  unsigned nodes_on_this_host(unsigned first) const override {
    return remote_ ? static_cast<unsigned>(
                         std::ranges::count_if(std::span(pool_->nodes()).first(first), is_loopback))
                   : first;
  }

  double node_speed() const override { return lan_.node_speed; }

  Facts facts() const override {
    Facts facts{{"placement", pool_ ? std::string(placement()) : "simulated"}};
    if (pool_) {
      const std::string_view transport = pool_->traits().transport;
      facts.insert(facts.end(), {{"nodes", std::to_string(nodes())},
                                 {"transport", std::string(transport)},
                                 {"transport_security", transport == "curve" ? "CURVE" : "none"}});
    }
    for (std::size_t node = 0; remote_ != nullptr && node < nodes(); ++node) {
      facts.emplace_back("worker " + pool_->nodes()[node].name, describe_worker(node));
    }
    facts.insert(facts.end(),
                 {{"simulated_latency", fmt::format("{:g} ms", 1e3 * lan_.latency_seconds)},
                  {"simulated_node_speed", fmt::format("{:g}", lan_.node_speed)}});
    return facts;
  }

  void check(const Configuration& configuration) const override {
    if (!configuration.simulated() && configuration.nodes > nodes()) {
      throw Error(
          Failure::usage,
          fmt::format("{} are more than the {} given", nodes_name(configuration.nodes), nodes()),
          "add workers, or use --simulate");
    }
    if (configuration.simulated() || remote_ == nullptr) {
      select_kernel(configuration.scheme().cipher(), configuration.kernel);
      return;
    }
    for (std::size_t node = 0; node < configuration.nodes; ++node) {
      if (pool_->nodes()[node].up && !has_kernel(node, configuration)) {
        throw Error(Failure::usage,
                    fmt::format("{} has no kernel '{}' on {}", configuration.cipher,
                                printable(configuration.kernel), pool_->nodes()[node].name),
                    "`counterchain status` lists each worker's kernels");
      }
    }
  }

  std::unique_ptr<Pool> pool_for(const Configuration& configuration) override {
    if (!configuration.simulated()) {
      return first_nodes(*pool_, configuration.nodes);
    }
    SimulatedLan lan = lan_;
    lan.nodes = configuration.nodes;
    lan.bits_per_second = parse_link_rate(configuration.link);
    lan.full_copy_size = configuration.full_copy ? configuration.bytes : 0;
    return make_simulated_pool(lan);
  }

  ScheduleSettings schedule_for(const Configuration& configuration) const override {
    return configuration.simulated() ? simulation_schedule
                                     : ScheduleSettings{.timeout_seconds = timeout_};
  }

 private:
  bool has_kernel(std::size_t node, const Configuration& configuration) const {
    return std::ranges::any_of(remote_->welcome(node).ciphers, [&](const CipherKernels& cipher) {
      return cipher.name == configuration.cipher &&
             (configuration.kernel == auto_kernel ||
              std::ranges::count(cipher.kernels, configuration.kernel) != 0);
    });
  }

  std::string describe_worker(std::size_t node) const {
    if (!pool_->nodes()[node].up) {
      return "down";
    }
    const Welcome& welcome = remote_->welcome(node);
    std::vector<std::string> kernels;
    for (const CipherKernels& cipher : welcome.ciphers) {
      if (!cipher.kernels.empty()) {
        kernels.push_back(fmt::format("{}: {}", cipher.name, cipher.kernels.front()));
      }
    }
    return fmt::format("version {}, build {}, round trip {:.2f} ms, kernels {}", welcome.version,
                       welcome.build, 1e3 * remote_->round_trip_seconds(node),
                       fmt::join(kernels, ", "));
  }

  SimulatedLan lan_;
  double timeout_;
  // Null under --simulate.
  std::unique_ptr<Pool> pool_;
  const RemotePool* remote_;
};

}  // namespace

std::unique_ptr<Testbed> testbed_from(const Options& options, unsigned usual_threads) {
  return std::make_unique<PoolTestbed>(options, usual_threads);
}

}  // namespace counterchain
