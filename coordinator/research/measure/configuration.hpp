#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "common/crypto/mode/scheme.hpp"

namespace counterchain {

// The link of simulated threads, which share memory.
inline constexpr std::string_view no_link = "none";
inline constexpr std::string_view usual_link = "100mbit";
inline constexpr double usual_latency = 0.2e-3;
inline constexpr unsigned most_repeats = 100'000;

// One thing to time.
struct Configuration {
  std::string cipher;
  std::string mode;
  std::string block_keys{no_block_keys};
  // Zero for as many as there are nodes, and for a mode that has none.
  unsigned processes = 0;
  std::string kernel{auto_kernel};
  Direction direction = Direction::encrypt;
  bool sealed = false;
  Padding padding = Padding::pkcs7;
  // The speed of a simulated network. Empty if the run is measured.
  std::string link{};
  // Of each message on that link, one way.
  double latency = 0;
  // What nodes are simulated or emulated at, as a multiple of this host's speed.
  double node_speed = 1;
  // Each simulated node is sent the whole message, not just its slices.
  bool full_copy = false;
  // Of plaintext.
  std::uint64_t bytes = 0;
  unsigned nodes = 1;
  // The size grows with the nodes.
  bool weak_scaling = false;

  auto operator<=>(const Configuration&) const = default;

  bool simulated() const { return !link.empty(); }
  bool has_simulated_link() const { return simulated() && link != no_link; }
  // Measured, on workers that are asked to behave as slower machines.
  bool emulated() const { return !simulated() && node_speed != 1; }
  // What stays the same when only the nodes change: all the bytes, or each node's.
  std::uint64_t size() const { return weak_scaling ? bytes / nodes : bytes; }
  // What zero processes stands for, in a mode that has them.
  unsigned usual_processes() const { return std::min(nodes, max_processes); }
  Scheme scheme() const;
  // How many of the nodes its mode can keep at work.
  unsigned usable_nodes() const;
  // With the other's link, latency and node speed.
  Configuration placed_like(const Configuration& other) const;
};

bool has_processes(std::string_view mode);
// Each checks a name, and spells it in one way.
std::string stored_mode(std::string_view name);
std::string stored_block_keys(std::string_view name);
std::string link_named(std::string_view text);

std::string_view timing_name(bool simulated);
std::string_view name_of(Direction direction);
Direction direction_named(std::string_view name);

// In the unit that gives the roundest number, such as "200 kB" or "4 MiB".
std::string size_name(std::uint64_t bytes);
// Such as "1 node".
std::string nodes_name(unsigned nodes);

// The parts that are not empty, with the separator between them.
std::string joined_by(std::string_view separator, std::vector<std::string_view> parts);

// Such as "serpent ecb bkg".
std::string scheme_name(const Configuration& configuration);
// Such as "des cc, 200 kB on 8 nodes".
std::string describe(const Configuration& configuration);

// Lists of values for the fields of a configuration.
struct Grid {
  std::vector<std::string> ciphers{};
  std::vector<std::string> modes{};
  std::vector<std::string> block_keys{};
  std::vector<unsigned> processes{};
  std::vector<std::string> kernels{};
  std::vector<Direction> directions{};
  std::vector<std::string> links{};
  std::vector<double> latencies{};
  std::vector<double> node_speeds{};
  std::vector<std::uint64_t> sizes{};
  std::vector<unsigned> nodes{};
};

// Every combination once, valid or not. A field without a list is as in `shared`. Under weak
// scaling the sizes are for each node.
std::vector<Configuration> combinations(const Grid& grid, const Configuration& shared = {});

}  // namespace counterchain
