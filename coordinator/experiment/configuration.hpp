#pragma once

#include <string>
#include <vector>

#include "common/mode/scheme.hpp"

namespace counterchain {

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
  // Each simulated node is sent the whole message, not just its slices.
  bool full_copy = false;
  // Of plaintext.
  std::uint64_t bytes = 0;
  unsigned nodes = 1;

  bool operator==(const Configuration&) const = default;

  bool simulated() const { return !link.empty(); }
  Scheme scheme() const;
};

// The link of simulated threads, which share memory.
inline constexpr std::string_view no_link = "none";
inline constexpr std::string_view usual_link = "100mbit";

std::string_view timing_name(bool simulated);
std::string_view name_of(Direction direction);
Direction direction_named(std::string_view name);

// In the unit that gives the roundest number, such as "200 kB" or "4 MiB".
std::string size_name(std::uint64_t bytes);
// Such as "1 node".
std::string nodes_name(unsigned nodes);

// Lists of values, and what all their combinations share.
struct Grid {
  std::vector<std::string> ciphers;
  std::vector<std::string> modes;
  std::vector<std::string> block_keys{std::string(no_block_keys)};
  std::vector<unsigned> processes{0};
  std::vector<std::string> kernels{std::string(auto_kernel)};
  std::vector<Direction> directions{Direction::encrypt};
  std::vector<std::string> links{""};
  std::vector<std::uint64_t> sizes{};
  std::vector<unsigned> nodes{};
  bool sealed = false;
  Padding padding = Padding::pkcs7;
  bool full_copy = false;
};

// Every combination once, valid or not.
std::vector<Configuration> combinations(const Grid& grid);

}  // namespace counterchain
