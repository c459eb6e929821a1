#pragma once

#include <limits>
#include <map>
#include <optional>

#include "coordinator/experiment/measure/outcome.hpp"

namespace counterchain {

// Picks configurations. An empty list allows any value.
struct Selection {
  std::vector<std::string> ciphers{};
  std::vector<std::string> modes{};
  std::vector<std::string> block_keys{};
  std::vector<std::string> kernels{};
  std::vector<Direction> directions{};
  std::vector<std::uint64_t> sizes{};
  std::vector<unsigned> nodes{};
  std::optional<bool> full_copy{};
  std::uint64_t least_size = 0;
  std::uint64_t most_size = std::numeric_limits<std::uint64_t>::max();

  bool allows(const Configuration& configuration) const;
  // With each field that has a list here set to that list's first value.
  Configuration applied_to(Configuration configuration) const;
};

// A figure for each configuration selected.
struct Comparison {
  Selection at;
  // Turns a configuration into its baseline.
  Selection against{};
  // The baseline is a program on one host, so only its compute time counts.
  bool against_one_host = false;
  const Figure* figure = nullptr;
};

// One of a paper's tables or figures.
struct Exhibit {
  struct Column {
    std::string label;
    Comparison comparison;
    // The paper's values, by the row's size in bytes or its number of nodes.
    std::map<std::uint64_t, double> printed{};
  };

  // Names its plots' files. Without one it has no plots.
  std::string plot;
  std::string title;
  bool rows_are_nodes = false;
  bool in_terminal = false;
  // One end-to-end plot shows both kinds of hardware, and the exhibit comes first.
  bool headline = false;
  std::vector<Column> columns{};
};

// Asks for the size from which a claim's figure stays above a value.
struct Crossover {
  double above = 0;
  std::string unit;
  std::uint64_t unit_bytes = 1;
};

// A claim about speed, and the rule that judges it.
struct SpeedClaim {
  std::string claim;
  std::string reported;
  Comparison comparison;
  Metric metric = compute_time;
  // The bounds apply to every configuration selected, and not just to their mean.
  bool each = false;
  // With neither, the claim cannot be tested.
  std::optional<double> least{};
  std::optional<double> most{};
  std::string note{};
  std::optional<Crossover> crossover{};
};

// A paper's headline saving, which is timed again at many node speeds.
struct Reach {
  Configuration at;
  Configuration against;
  // In percent: the paper's figure, and the least that counts as its result.
  double reported = 0;
  double least = 0;
  std::vector<std::string> links;
  std::string note;
};

// The nodes of a paper that had a network.
struct Hardware {
  // Their speed at one scheme. At others they are slower than this host by the same factor.
  Configuration reference;
  double bytes_per_second = 0;
  // Where that figure comes from.
  std::string basis;
  // What real workers emulate. All the studies would take hours on the real clock.
  std::vector<Selection> emulated;
  Selection timeline;
  std::optional<Reach> reach{};
};

struct Paper {
  struct Study {
    Grid grid;
    std::vector<std::uint64_t> quick_sizes;
  };

  std::string name;
  std::string title;
  // What the paper did, and what we had to assume.
  std::vector<std::string> setting;
  // The speed of its network. Empty if it ran on one host.
  std::string link;
  unsigned repeats = 0;
  // In which it counts sizes.
  std::string unit;
  std::uint64_t unit_bytes = 1;
  std::vector<Study> studies{};
  std::vector<Exhibit> exhibits{};
  std::vector<SpeedClaim> claims{};
  std::optional<Hardware> hardware{};
};

// Read from the files in papers/, which are built in.
const std::vector<Paper>& papers();

}  // namespace counterchain
