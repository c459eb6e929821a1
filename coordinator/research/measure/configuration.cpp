#include "coordinator/research/measure/configuration.hpp"

#include <fmt/format.h>

#include <cmath>

#include "common/base/error.hpp"
#include "common/base/names.hpp"
#include "common/base/units.hpp"
#include "coordinator/pool/simulated_link.hpp"

namespace counterchain {
namespace {

template <typename Value>
void multiply(std::vector<Configuration>& all, Value Configuration::* field,
              const std::vector<Value>& values) {
  constexpr std::size_t most = 20'000;
  if (values.empty()) {
    return;
  }
  if (all.size() * values.size() > most) {
    throw Error(Failure::usage, fmt::format("the lists make more than {} combinations", most),
                "split them between several sweeps");
  }
  for (Configuration configuration : std::exchange(all, {})) {
    for (const Value& value : values) {
      configuration.*field = value;
      all.push_back(configuration);
    }
  }
}

}  // namespace

Scheme Configuration::scheme() const {
  const unsigned usual = has_processes(mode) ? usual_processes() : 1;
  return Scheme({cipher, mode, block_keys, processes == 0 ? usual : processes});
}

unsigned Configuration::usable_nodes() const {
  const Scheme used = scheme();
  if (sealed || used.cut_when_gathering(direction) == Cut::anywhere) {
    return nodes;
  }
  return used.cut(direction) == Cut::by_process ? std::min(nodes, used.processes()) : 1;
}

Configuration Configuration::placed_like(const Configuration& other) const {
  Configuration placed = *this;
  placed.link = other.link;
  placed.latency = other.latency;
  placed.node_speed = other.node_speed;
  return placed;
}

bool has_processes(std::string_view mode) {
  return find_named(modes(), mode, "mode").encryption == Cut::by_process;
}

std::string stored_mode(std::string_view name) {
  return std::string(find_named(modes(), name, "mode").name);
}

std::string stored_block_keys(std::string_view name) {
  return std::string(same_name(name, no_block_keys)
                         ? no_block_keys
                         : find_named(generators(), name, "block-key generator").name);
}

std::string link_named(std::string_view text) {
  const double rate = parse_link_rate(text);
  if (std::isinf(rate)) {
    return std::string(no_link);
  }
  if (rate < 1e6) {
    return fmt::format("{:g}kbit", rate / 1e3);
  }
  return rate < 1e9 ? fmt::format("{:g}mbit", rate / 1e6) : fmt::format("{:.10g}gbit", rate / 1e9);
}

std::string_view timing_name(bool simulated) { return simulated ? "simulated" : "measured"; }

std::string_view name_of(Direction direction) {
  return direction == Direction::encrypt ? "encrypt" : "decrypt";
}

Direction direction_named(std::string_view name) {
  if (!same_name(name, "encrypt") && !same_name(name, "decrypt")) {
    throw_unknown_name("direction", name, {"encrypt", "decrypt"});
  }
  return same_name(name, "encrypt") ? Direction::encrypt : Direction::decrypt;
}

std::string size_name(std::uint64_t bytes) {
  constexpr std::pair<std::string_view, std::uint64_t> units[] = {
      {"GiB", 1024 * mebibyte}, {"GB", 1'000'000'000}, {"MiB", mebibyte},
      {"MB", 1'000'000},        {"kB", 1000},          {"KiB", kibibyte}};
  for (const auto& [name, unit] : units) {
    if (bytes != 0 && bytes % unit == 0) {
      return fmt::format("{} {}", bytes / unit, name);
    }
  }
  return fmt::format("{} B", bytes);
}

std::string nodes_name(unsigned nodes) { return counted(nodes, "node"); }

std::string joined_by(std::string_view separator, std::vector<std::string_view> parts) {
  std::erase(parts, "");
  return fmt::to_string(fmt::join(parts, separator));
}

std::string scheme_name(const Configuration& configuration) {
  return fmt::format(
      "{} {}{}", configuration.cipher, configuration.mode,
      configuration.block_keys == no_block_keys ? "" : " " + configuration.block_keys);
}

std::string describe(const Configuration& configuration) {
  return fmt::format("{}, {} on {}", scheme_name(configuration), size_name(configuration.bytes),
                     nodes_name(configuration.nodes));
}

std::vector<Configuration> combinations(const Grid& grid, const Configuration& shared) {
  std::vector<Configuration> all{shared};
  multiply(all, &Configuration::cipher, grid.ciphers);
  multiply(all, &Configuration::mode, grid.modes);
  multiply(all, &Configuration::block_keys, grid.block_keys);
  multiply(all, &Configuration::processes, grid.processes);
  for (Configuration& configuration : all) {
    configuration.processes = has_processes(configuration.mode) ? configuration.processes : 0;
  }
  all.erase(std::ranges::unique(all).begin(), all.end());
  multiply(all, &Configuration::direction, grid.directions);
  multiply(all, &Configuration::kernel, grid.kernels);
  multiply(all, &Configuration::link, grid.links);
  multiply(all, &Configuration::latency, grid.latencies);
  for (Configuration& configuration : all) {
    configuration.latency = configuration.has_simulated_link() ? configuration.latency : 0;
  }
  all.erase(std::ranges::unique(all).begin(), all.end());
  multiply(all, &Configuration::node_speed, grid.node_speeds);
  multiply(all, &Configuration::bytes, grid.sizes);
  multiply(all, &Configuration::nodes, grid.nodes);
  for (Configuration& configuration : all) {
    configuration.bytes *= shared.weak_scaling ? configuration.nodes : 1;
  }
  return all;
}

}  // namespace counterchain
