#pragma once

#include <array>
#include <limits>

#include "coordinator/experiment/measure/outcome.hpp"

namespace counterchain {

// Picks configurations. An empty list allows any value, but for the processes only the usual one.
struct Selection : Grid {
  std::optional<bool> full_copy{};
  std::uint64_t least_size = 0;
  std::uint64_t most_size = std::numeric_limits<std::uint64_t>::max();

  bool allows(const Configuration& configuration) const;
  // With each field that has a list here set to that list's first value.
  Configuration applied_to(Configuration configuration) const;
};

// With zero for its processes, if it has the usual number.
Configuration in_usual_terms(Configuration configuration);

// What a figure is taken from.
struct Metric {
  std::string_view name;
  std::string_view phrase;
  // Null for what is counted.
  double Sample::* time;

  bool operator==(const Metric& other) const { return time == other.time; }
};

inline constexpr Metric end_to_end{"end to end", "end to end", &Sample::wall};
inline constexpr Metric compute_time{"compute", "in compute time", &Sample::compute};
inline constexpr Metric cipher_calls{"calls", "on the critical path", nullptr};
inline constexpr std::array metrics{end_to_end, compute_time, cipher_calls};

// A figure for each configuration selected.
struct Comparison {
  struct Rival {
    Selection at;
    Selection against;
  };
  struct Pair {
    Configuration at;
    Configuration baseline;
  };

  Selection at;
  // Turns a configuration into its baseline.
  Selection against{};
  // The baseline is a program on one host, so only its compute time counts.
  bool against_one_host = false;
  const Figure* figure = nullptr;
  // Each turns a configuration into another pair. The greatest of their figures is subtracted.
  std::vector<Rival> rivals{};

  // Its own first, and then those of the rivals.
  std::vector<Pair> pairs_for(const Configuration& configuration) const;
};

}  // namespace counterchain
